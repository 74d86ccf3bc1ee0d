package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/rules-pak/rules_pak/internal/archive"
)

// A listedFile is one element of the JSON listing.
type listedFile struct {
	Path       string `json:"path"`
	Size       int64  `json:"size"`
	StoredSize int64  `json:"stored_size"`
	Offset     int64  `json:"offset"`
	Codec      string `json:"codec"`
	InPatch    bool   `json:"in_patch,omitzero"`
	Hash       string `json:"hash,omitzero"`
	Time       string `json:"time,omitzero"`
}

// listed leaves out the offset, which can cost a read.
func listed(entry archive.Entry) listedFile {
	l := listedFile{Path: JSONPath(entry.Path), Size: entry.Size, StoredSize: entry.StoredSize, Codec: entry.Codec, InPatch: entry.InPatch}
	if entry.Hash != 0 {
		l.Hash = fmt.Sprintf("%016x", entry.Hash)
	}
	if !entry.Time.IsZero() {
		l.Time = entry.Time.UTC().Format(time.RFC3339)
	}
	return l
}

// List writes the paths of an archive's files.
func (c *Console) List(a archive.Archive) {
	for entry := range a.All() {
		if !entry.IsDir {
			c.Printf("%s\n", Escape(entry.Path))
		}
	}
}

// ListLong writes a table of an archive's files.
func (c *Console) ListLong(a archive.Archive) {
	var rows [][]string
	for entry := range a.All() {
		if l := listed(entry); !entry.IsDir {
			rows = append(rows, []string{strconv.FormatInt(l.Size, 10), strconv.FormatInt(l.StoredSize, 10), l.Codec, l.Hash + l.Time, l.Path})
		}
	}
	c.Table("rrlll", rows)
}

// ListJSON writes an archive's files as [Console.JSON] would a list of [listedFile],
// but one at a time. The result depends on the archive's bytes alone, so it can
// be a build's output.
func (c *Console) ListJSON(a archive.Archive) error {
	var element bytes.Buffer
	encoder := json.NewEncoder(jsonEscaper{&element})
	encoder.SetIndent("  ", "  ")
	encoder.SetEscapeHTML(false)
	before, end := "[\n  ", "[]\n"
	for entry := range a.All() {
		if entry.IsDir {
			continue
		}
		l := listed(entry)
		l.Offset, _ = entry.DataOffset() // a damaged header lists as 0; verify reports it
		element.Reset()
		if err := encoder.Encode(l); err != nil {
			return err
		}
		c.Printf("%s%s", before, bytes.TrimSuffix(element.Bytes(), []byte("\n")))
		before, end = ",\n  ", "\n]\n"
	}
	c.Printf("%s", end)
	return nil
}
