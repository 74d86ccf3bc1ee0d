package fores

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/pipeline"
)

// checkPath says what keeps path out of a catalog.
func checkPath(path string) error {
	if err := pipeline.CheckParts(path); err != nil {
		return err
	}
	var allBits byte
	for i := range len(path) {
		c := path[i]
		if c == ':' || c == 0 || c == '\\' {
			return fmt.Errorf("contains %q", c)
		}
		allBits |= c
	}
	if allBits >= utf8.RuneSelf && !utf8.ValidString(path) {
		return errors.New("is not valid UTF-8")
	}
	return nil
}

// checkNewPath also refuses what our reader opens and the engine does not.
func checkNewPath(path string) error {
	err := checkPath(path)
	if err == nil && strings.Contains(path, "\ufffd") {
		return errors.New("contains U+FFFD, the mark of a garbled name")
	}
	return err
}

// Check returns the error that [Write] would give for the paths of files,
// without reading or writing anything.
func Check(files []formats.File, options Options) error {
	_, err := arrange(files, options)
	return err
}

// arrange returns the files as a catalog lists them: without folders, with "/"
// for "\", and in order.
func arrange(files []formats.File, options Options) ([]pipeline.File, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	list := make([]pipeline.File, 0, len(files))
	for i := range files {
		if file := &files[i]; !file.IsDir {
			list = append(list, pipeline.File{Path: strings.ReplaceAll(file.Path, `\`, "/"), File: file})
		}
	}
	var err error
	if options.ForceNames && !slices.ContainsFunc(list, isNewPath) {
		// Other writers' packs may hold what ours may not, such as both a and
		// a/b. The engine reads them, so they can be compacted.
		err = pipeline.Sort(list).Err()
	} else {
		err = pipeline.Arrange(list, pipeline.Names{Ext: Ext, Check: checkNewPath, Force: options.ForceNames})
	}
	catalogSize := int64(0)
	for _, file := range list {
		catalogSize += entrySize + int64(len(file.Path))
	}
	if catalogSize > MaxCatalogSize {
		return nil, fmt.Errorf("%w: %d files need a catalog of %d bytes, and the limit is %d; split the pack", formats.ErrTooLarge, len(list), catalogSize, MaxCatalogSize)
	}
	return list, err
}

// isNewPath is false for a resource under the path that its pack has for it.
func isNewPath(file pipeline.File) bool {
	from, ok := resourceOf(file.Source)
	return !ok || from.Path != file.Path
}
