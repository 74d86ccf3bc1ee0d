package report

import (
	"embed"
	"encoding/json"
	"io"
	"strings"
)

//go:embed page
var page embed.FS

// writePage fills in page.html, where {{data}} stands for the data and any
// other {{name}} for the file of that name. The result needs no other file.
func writePage(out io.Writer, d data) error {
	// Marshal escapes "<", so no name can end the element that holds the data.
	encoded, err := json.Marshal(d)
	if err != nil {
		return err
	}
	skeleton, err := page.ReadFile("page/page.html")
	for rest := string(skeleton); rest != "" && err == nil; {
		var text, name string
		text, rest, _ = strings.Cut(rest, "{{")
		name, rest, _ = strings.Cut(rest, "}}")
		var filling []byte
		if name == "data" {
			filling = encoded
		} else if name != "" {
			filling, err = page.ReadFile("page/" + name)
		}
		if err == nil {
			_, err = out.Write(append([]byte(text), filling...))
		}
	}
	return err
}
