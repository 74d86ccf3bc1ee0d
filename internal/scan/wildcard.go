package scan

import (
	"path"
	"strings"
)

var escapeGlob = strings.NewReplacer(`\`, `\\`, "[", `\[`)

// Wildcard returns an [Options.Keep] for a Win32 wildcard on file names. Case
// is ignored, only * and ? are special, and a name without a dot counts as
// having an empty extension, so "*.*" matches everything.
func Wildcard(wildcard string) func(slashPath string) bool {
	if wildcard == "*.*" {
		return nil
	}
	pattern := escapeGlob.Replace(strings.ToLower(wildcard))
	matches := func(name string) bool {
		matched, _ := path.Match(pattern, name) // escaping has made it valid
		return matched
	}
	return func(slashPath string) bool {
		name := strings.ToLower(path.Base(slashPath))
		return matches(name) || !strings.Contains(name, ".") && matches(name+".")
	}
}
