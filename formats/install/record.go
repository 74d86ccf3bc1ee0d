package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/site"
)

const (
	recordName = ".packer-install.json"
	// stampsName is the cache that version 0.1 kept in an install.
	stampsName = ".packer-verified.json"
)

// A record is what an install remembers.
type record struct {
	Number int    `json:"number,omitzero"`
	Key    string `json:"key,omitzero"`
	// Installed has the files of each owner: the site, or a caller of [Copy].
	Installed map[string]owned `json:"installed,omitempty"`
	// Proven has the last proof for each patched pack.
	Proven map[string]proof `json:"proven,omitempty"`
}

// owned has the sums that each file may have: more than one while an update is
// under way.
type owned map[string][]site.Sum

const siteOwner = "site"

// loadRecord does not pass over a damaged record, which may have held a key.
func (u *update) loadRecord() error {
	u.record = record{Installed: map[string]owned{}, Proven: map[string]proof{}}
	data, err := os.ReadFile(u.Join(recordName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	err = json.Unmarshal(data, &u.record)
	if u.record.Installed == nil || u.record.Proven == nil { // JSON's null
		u.record.Installed, u.record.Proven = map[string]owned{}, map[string]proof{}
	}
	if err != nil && u.options.Key == nil {
		return fmt.Errorf("%s is damaged; give the publisher's key again or, if there is none, delete the file: %w", u.Join(recordName), err)
	}
	return nil
}

// remember notes that the owner's files are these.
func (u *update) remember(files owned) error {
	if u.options.DryRun {
		return nil
	}
	if len(files) > 0 {
		u.record.Installed[u.owner] = files
	}
	data, err := json.MarshalIndent(u.record, "", " ")
	if old, _ := os.ReadFile(u.Join(recordName)); err != nil || bytes.Equal(old, data) {
		return err
	}
	_, err = u.replace(recordName, func(out disk.File) error {
		_, err := out.Write(data)
		return err
	})
	return err
}

// with returns o and the files of a release together.
func (o owned) with(r release) owned {
	both := owned{}
	maps.Copy(both, o)
	for name, sum := range r.sums {
		if !slices.Contains(both[name], sum) {
			both[name] = append(slices.Clone(both[name]), sum)
		}
	}
	return both
}

// removeDropped removes the files that the owner installed and r lacks.
func (u *update) removeDropped(ctx context.Context, r release) error {
	files := u.record.Installed[u.owner]
	folded := map[string]string{}
	for _, name := range r.names {
		folded[strings.ToLower(name)] = name
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Where case does not matter, a name that changed only in that is the same file.
		kept := folded[strings.ToLower(name)]
		if kept == name || kept != "" && disk.SameFile(u.Join(kept), u.Join(name)) || u.hasOtherOwner(name) || name != fores.IndexName && site.CheckName(name) != nil {
			continue
		}
		if err := u.remove(ctx, name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) hasOtherOwner(name string) bool {
	for owner, files := range u.record.Installed {
		if owner != u.owner && files[name] != nil {
			return true
		}
	}
	return false
}

func (u *update) remove(ctx context.Context, name string, sums []site.Sum) error {
	at, err := u.locate(name)
	if err != nil {
		return err
	}
	if u.has(name) {
		if ours, err := isOneOf(ctx, at, sums, u.options.Threads); err != nil {
			return err
		} else if !ours {
			u.note(Outcome{Name: name, Action: Unchanged, Reason: "the release dropped it, but someone has changed it"})
			return nil
		}
	}
	// In the other order, a stop in between would leave an older release.
	for _, file := range []string{name, fores.PatchPath(name)} {
		if u.has(file) && (file == name || at.patch != "") {
			if err := u.change(Outcome{Name: file, Action: Removed, Reason: "the release dropped it"}, func() error { return u.drop(file) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// isOneOf reports whether an archive has one of the sums, or is damaged and so
// nobody's work.
func isOneOf(ctx context.Context, at location, sums []site.Sum, threads int) (bool, error) {
	sum, err := delta.SumOf(ctx, content.Path(at.base))
	if err != nil || at.patch == "" && slices.Contains(sums, site.Sum(sum)) {
		return err == nil, err
	}
	opened, err := at.open()
	if err != nil {
		return errors.Is(err, formats.ErrCorrupt), nil
	}
	defer opened.Close()
	if errors.Is(opened.Verify(ctx, formats.Work{Threads: threads}), formats.ErrCorrupt) {
		return true, nil
	}
	if archive.PairOf(opened) == nil {
		return false, ctx.Err()
	}
	contents, err := delta.ContentsOf(ctx, opened, threads)
	return err == nil && slices.Contains(sums, site.Sum(contents.Sum())), err
}
