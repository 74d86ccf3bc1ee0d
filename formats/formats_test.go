package formats_test

import (
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
)

func TestEveryFormatRefusesAFileThatCannotBeRead(t *testing.T) {
	negative := formats.FromBytes("a", nil)
	negative.Size = -1
	for want, file := range map[string]formats.File{"no Source": {Path: "a"}, "the Size -1": negative} {
		for _, spec := range archive.Specs {
			files := []formats.File{file}
			_, writeErr := spec.Write(t.Context(), new(formats.Buffer), files, archive.WriteOptions{})
			for _, err := range []error{spec.Check(files, archive.WriteOptions{}), writeErr} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s: got %v, want %q", spec.Format, err, want)
				}
			}
		}
	}
}
