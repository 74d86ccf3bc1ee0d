package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"aead.dev/minisign"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/site"
)

// MayBeSwapped reports whether both are plain folders of archives, so that
// nothing in them confirms which is the game. A caller may know more.
func (d Dirs) MayBeSwapped() bool {
	listing, _ := Files{site.ListingName: filepath.Join(d.Release, site.ListingName)}.listing() // the update will report the error
	return !isInstall(d.Install) && !fetch.IsURL(d.Release) && listing == nil && filepath.Base(d.Release) != site.ListingName
}

func isInstall(dir string) bool {
	return disk.Exists(filepath.Join(dir, recordName)) || disk.Exists(filepath.Join(dir, stampsName))
}

// checkRoles keeps an update from overwriting the release with the game.
func checkRoles(dirs Dirs) error {
	const order = "name the game's folder first and the release second"
	if fetch.IsURL(dirs.Install) {
		return fmt.Errorf("a URL cannot be updated; %s", order)
	}
	if isInstall(dirs.Install) {
		return nil
	}
	// A folder that cannot be listed is no release, and one that cannot be written fails later.
	files, _ := FilesIn(dirs.Install)
	if listing, _ := files.listing(); listing != nil {
		return fmt.Errorf("%s is a published site; %s. If it is the game, delete %s", dirs.Install, order, files[site.ListingName])
	}
	if isInstall(dirs.Release) && len(files.archives()) > 0 {
		return fmt.Errorf("%s is an installed game and %s is not; %s. To update from a game, copy its archives to a new folder", dirs.Release, dirs.Install, order)
	}
	return nil
}

// chooseSource reads the listing, if the release has one, and holds it to the key.
func (u *update) chooseSource(ctx context.Context, from string) (source, error) {
	key, err := u.key()
	if err != nil {
		return nil, err
	}
	var host fetch.Host
	if fetch.IsURL(from) {
		host, err = fetch.Server(strings.Replace(strings.TrimSpace(from), "/"+site.ListingName, "", 1), fetch.Options{Client: u.options.Client, Timeout: u.options.Timeout, Signed: key != nil})
		if err != nil {
			return nil, err
		}
	} else {
		if filepath.Base(from) == site.ListingName {
			from = filepath.Dir(from)
		}
		host = fetch.Folder(from)
	}
	listing, err := readListing(ctx, host, key)
	if unlisted := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, site.ErrForeign); unlisted && fetch.IsURL(from) {
		return nil, fmt.Errorf(`%w; give the URL of the folder that "packer publish" wrote`, err)
	} else if unlisted {
		files, err := FilesIn(from)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w; name a folder, or a URL that starts with https://", err)
		} else if err == nil && key != nil {
			err = fmt.Errorf("%s has no %s, so it is %w", from, site.ListingName, ErrSignature)
		}
		return localSource{files, from, u.options.Threads}, err
	} else if err != nil {
		return nil, err
	}
	u.options.RemoteTarget = false // by the time of planning, all is on this machine
	return newSiteSource(u, host, listing), nil
}

// key returns the one that was given, else the one in the record, else nil.
func (u *update) key() (*minisign.PublicKey, error) {
	text := u.record.Key
	if u.options.Key != nil {
		text = strings.TrimSpace(strings.TrimPrefix(string(u.options.Key), "\ufeff"))
	} else if text == "" {
		return nil, nil
	}
	key := new(minisign.PublicKey)
	if err := key.UnmarshalText([]byte(text)); err != nil {
		return nil, fmt.Errorf(`the key is not a public key, such as the minisign.pub that "minisign -G" writes: %w`, err)
	}
	u.record.Key = key.String()
	return key, nil
}

func readListing(ctx context.Context, host fetch.Host, key *minisign.PublicKey) (*site.Listing, error) {
	data, err := host.Read(ctx, site.ListingName, site.MaxListingSize)
	if err != nil {
		return nil, err
	}
	if key != nil {
		const maxSignatureSize = 16 << 10
		signature, err := host.Read(ctx, site.SignatureName, maxSignatureSize)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is missing, so the release is %w", host.Locate(site.SignatureName), ErrSignature)
		} else if err != nil {
			return nil, err
		}
		if !minisign.Verify(*key, data, signature) {
			return nil, fmt.Errorf("%s is %w, %X; if the site is being uploaded, try again later", host.Locate(site.ListingName), ErrSignature, key.ID())
		}
	}
	listing, err := site.ParseListing(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", host.Locate(site.ListingName), err)
	}
	return listing, nil
}
