package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

const (
	recordName    = gamedir.OwnPrefix + "install.json"
	recordVersion = 2
)

// The record's names for what is no product. A product's name has no parenthesis.
const (
	unnamedSite = "(site)" // of version 1
	plainFolder = "(folder)"
	copiedBy    = "(copy) " // and the owner
)

// A record is what an install remembers.
type record struct {
	Format int `json:"packer_install"`
	// Key was given for an update that never learnt its product.
	Key string `json:"key,omitzero"`
	// Products are in the order in which they were first installed.
	Products []*product `json:"products"`

	saved []byte
}

type product struct {
	Name    string `json:"name"`
	Key     string `json:"key,omitzero"`
	Channel string `json:"channel,omitzero"`
	// Seen has the last release that was taken from each channel.
	Seen map[string]seen `json:"seen,omitempty"`
	// Parts has the optional parts that were asked for, and those that were given up.
	Parts map[string]bool `json:"parts,omitempty"`
	Index []string        `json:"index,omitzero"`
	// Files has the names of its files and patches. The sums are those of the bytes
	// that an update may destroy there: the old and the new while one is pending.
	Files map[string][]content.Sum `json:"files,omitzero"`
	// Proven saves decoding the packs whose bytes no inventory knows.
	Proven  map[string]proof `json:"proven,omitempty"`
	Pending *pending         `json:"pending,omitzero"`
}

type seen struct {
	Number  int         `json:"number"`
	Listing content.Sum `json:"listing,omitzero"`
}

// A proof says that the pack whose bytes have the sum Stored is intact, and has these Contents.
type proof struct {
	Stored   content.Sum `json:"stored"`
	Contents content.Sum `json:"contents"`
}

func (p *product) isNamed() bool { return !strings.HasPrefix(p.Name, "(") }

// channel may be called on nil.
func (p *product) channel() string {
	if p == nil {
		return site.DefaultChannel
	}
	return cmp.Or(p.Channel, site.DefaultChannel)
}

// ownName returns the name of a hidden file or folder of a product's.
func ownName(product, kind string) string {
	return fmt.Sprintf("%s%016x.%s", gamedir.OwnPrefix, fnv.Sum([]byte(product)), kind)
}

// inventoryName is that of a copy of the last inventory, which spares most runs the download.
func inventoryName(product string) string { return ownName(product, "inventory") }

func (u *update) stagingOf(p *product) *disk.Staging {
	return &disk.Staging{Dir: u.Dir, Folder: ownName(p.Name, "staging")}
}

// find returns nil if the install has not met the product.
func (r *record) find(name string) *product {
	if i := slices.IndexFunc(r.Products, func(p *product) bool { return p.Name == name }); i >= 0 {
		return r.Products[i]
	}
	return nil
}

func (r *record) product(name string) *product {
	if r.find(name) == nil {
		r.Products = append(r.Products, &product{Name: name})
	}
	return r.find(name)
}

func (r *record) keys() []string {
	keys := []string{r.Key}
	for _, p := range r.Products {
		keys = append(keys, p.Key)
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return key == "" })
}

// channels returns those that the products follow, and last the default one.
func (r *record) channels() (channels []string) {
	for _, p := range r.Products {
		if p.channel() != site.DefaultChannel && !slices.Contains(channels, p.Channel) {
			channels = append(channels, p.Channel)
		}
	}
	return append(channels, site.DefaultChannel)
}

// loadRecord does not pass over a damaged record, which may have held a key.
func (u *update) loadRecord() error {
	data, err := os.ReadFile(u.Join(recordName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	r := record{saved: data}
	switch err = json.Unmarshal(data, &r); {
	case r.Format > recordVersion:
		return fmt.Errorf("%s has format version %d, and this packer reads up to %d; get a newer one", u.Join(recordName), r.Format, recordVersion)
	case err == nil && r.Format == 0:
		err = r.readVersion1(data)
	}
	if err = cmp.Or(err, r.check()); err == nil {
		u.record = r
	} else if u.Key == nil {
		return fmt.Errorf("%s is damaged; give the publisher's key again or, if there is none, delete the file: %w", u.Join(recordName), err)
	}
	return nil
}

// readVersion1 reads what version 0.2 wrote. It knew no products, and noted a pack by its contents.
func (r *record) readVersion1(data []byte) error {
	var old struct {
		Number    int                                 `json:"number"`
		Installed map[string]map[string][]content.Sum `json:"installed"`
		Proven    map[string]proof                    `json:"proven"`
	}
	if err := json.Unmarshal(data, &old); err != nil {
		return err
	}
	if old.Number > 0 || r.Key != "" {
		r.Products = []*product{{Name: unnamedSite, Key: r.Key, Seen: map[string]seen{site.DefaultChannel: {Number: old.Number}}, Files: old.Installed["site"], Proven: old.Proven}}
	}
	for _, owner := range slices.Sorted(maps.Keys(old.Installed)) {
		if owner != "site" {
			r.product(copiedBy + owner).Files = old.Installed[owner]
		}
	}
	r.Key = ""
	return nil
}

// check keeps a record from leading an update out of the folder.
func (r *record) check() error {
	for _, p := range r.Products {
		if p == nil {
			return errors.New("a product is missing")
		}
		names := slices.Collect(maps.Keys(p.Files))
		for _, c := range p.Pending.changes() {
			names = append(names, c.file(), cmp.Or(c.Staged, "none"))
		}
		if i := slices.IndexFunc(names, func(name string) bool { return !fs.ValidPath(name) || name == "." || !filepath.IsLocal(name) }); i >= 0 {
			return fmt.Errorf("%.200q is no name of a game's file", names[i])
		}
	}
	return nil
}

func (u *update) saveRecord() error {
	if u.DryRun {
		return nil
	}
	u.record.Format = recordVersion
	data, err := json.Marshal(&u.record)
	if err != nil || bytes.Equal(data, u.record.saved) {
		return err
	}
	if _, err := u.replace(recordName, disk.Writing(data)); err != nil {
		return err
	}
	u.record.saved = data
	return nil
}
