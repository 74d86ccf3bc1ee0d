package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// installed opens packs as a game would whose writable folder holds path, and
// whose other bases are in baseDir, unless that is empty.
func installed(path, baseDir string) gamedir.Opener {
	if baseDir == "" {
		return gamedir.Installed([]string{filepath.Dir(path)})
	}
	return gamedir.Installed([]string{baseDir, filepath.Dir(path)})
}

// OpenInstalled is [Open], but also takes a patch, whose base lies beside it or
// in baseDir.
func OpenInstalled(path, baseDir string, options Options) (Archive, error) {
	a, err := Open(path, options)
	name, named := strings.CutSuffix(filepath.Base(path), fores.PatchExt)
	if !named || !errors.Is(err, ErrPatch) {
		return a, err
	}
	pair, err := installed(path, baseDir)(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return FromPair(pair), nil
}

// VerifyIndex compares the index at path with the packs that it names, which lie
// beside it or in baseDir.
func VerifyIndex(path, baseDir string, options Options) error {
	index, err := gamedir.ReadIndex(path)
	if err != nil {
		return err
	}
	open := installed(path, baseDir)
	if options.NoPatch {
		open = open.WithoutPatches()
	}
	if err = gamedir.VerifyIndex(index, open); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, err)
	} else if err != nil {
		return fmt.Errorf(`%s needs "packer index": %w`, path, err)
	}
	return nil
}
