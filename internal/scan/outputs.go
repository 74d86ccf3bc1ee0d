package scan

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// RecordFolder is the hidden folder in which a build keeps a record of each file
// that it wrote beside it, under that file's name.
const RecordFolder = ".packer-build"

// RecordPath returns where the record of an output lies.
func RecordPath(output string) string {
	return filepath.Join(filepath.Dir(output), RecordFolder, filepath.Base(output))
}

// A Mark is the part of a record that recognises the output, also in a copy of its folder.
type Mark struct {
	// Ends sums up the output's size and the bytes at both ends, where every
	// format lists what it holds. It is "" for a file that cannot be read.
	Ends string `json:"ends"`
}

// MarkOf returns the mark of the file at path.
func MarkOf(path string) Mark {
	const endSize = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return Mark{}
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd) // a folder fails below
	crc := crc32.NewIEEE()
	if _, err := io.Copy(crc, io.MultiReader(io.NewSectionReader(file, 0, endSize), io.NewSectionReader(file, max(size-endSize, endSize), endSize))); err != nil {
		return Mark{}
	}
	return Mark{fmt.Sprintf("%d:%08x", size, crc.Sum32())}
}

// Fits reports whether the file at path has this mark.
func (m Mark) Fits(path string) bool { return m.Ends != "" && m == MarkOf(path) }

// IsOutput reports whether a build wrote the file at path. A record alone does
// not prove that, since someone may have put another file in the output's place.
func IsOutput(path string) bool {
	var mark Mark
	data, err := os.ReadFile(RecordPath(path))
	return err == nil && json.Unmarshal(data, &mark) == nil && mark.Fits(path)
}
