package archive

import (
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
)

// CheckEngine refuses a ZIP that is valid, but that the engine which its extension
// stands for would mount and then misread. The size is 0 while it is not known.
func CheckEngine(extension string, files []formats.File, size int64) error {
	const cure = "split the pack or, for another engine, give it the extension zip"
	switch extension = strings.ToLower(extension); extension {
	case "pk3", "pk4": // their engines do not read ZIP64, which starts at these limits
		if len(files) >= math.MaxUint16 && countMembers(files) >= math.MaxUint16 {
			return fmt.Errorf("it has %d files, and the engines that load a .%s cannot read more than %d; %s", countMembers(files), extension, math.MaxUint16-1, cure)
		}
		if size >= math.MaxUint32 {
			return fmt.Errorf("it takes %d bytes, and the engines that load a .%s need under 4 GiB; %s", size, extension, cure)
		}
		return checkFileSizes(files, math.MaxUint32-1, "the engines that load a ."+extension)
	case "love":
		return checkFileSizes(files, math.MaxUint32, "LÖVE's PhysFS")
	}
	return nil
}

func checkFileSizes(files []formats.File, limit int64, reader string) error {
	var problems formats.Problems
	for _, file := range files {
		if file.Size > limit {
			problems.Addf("%q has %d bytes, and %s would cut a file of 4 GiB or more short; split the file, or ship it beside the pack", file.Origin(), file.Size, reader)
		}
	}
	return problems.Err()
}

// countMembers counts the files and the empty folders, as a ZIP stores no other.
func countMembers(files []formats.File) int {
	parents := map[string]bool{}
	for _, file := range files {
		for dir := path.Dir(file.Path); !parents[dir]; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	count := 0
	for _, file := range files {
		if !file.IsDir || !parents[file.Path] {
			count++
		}
	}
	return count
}
