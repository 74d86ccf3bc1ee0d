package site

import (
	"path"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"golang.org/x/text/unicode/norm"
)

// CheckNames makes sure that each name passes checkName, and that all can lie in
// one game's folder beside the files that updating keeps there.
func CheckNames(names []string, checkName func(string) error) error {
	var problems formats.Problems
	var taken Names
	for _, name := range names {
		if err := checkName(name); err != nil {
			problems.Addf("the name %.200q %w; rename it", name, err)
		} else if gamedir.IsPatch(name) || strings.EqualFold(name, fores.IndexName) || strings.EqualFold(path.Ext(name), gamedir.BackupSuffix) {
			problems.Addf("the name %.200q is one that updates give their own files; rename it", name)
		} else if other, clashes := taken.Clash(name); clashes {
			problems.Addf("%q and %q cannot both exist on every system; rename one", other, name)
		}
		taken.Add(name)
	}
	return problems.Err()
}

// Names is a set of files in one folder. The zero value is empty.
type Names struct{ files, folders map[string]string }

// fold is equal for the names that Windows or macOS takes for one.
func fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }

// Add adds the name of a file.
func (n *Names) Add(name string) {
	if n.files == nil {
		n.files, n.folders = map[string]string{}, map[string]string{}
	}
	key := fold(name)
	n.files[key] = name
	for end := strings.LastIndexByte(key, '/'); end > 0 && n.folders[key[:end]] == ""; end = strings.LastIndexByte(key[:end], '/') {
		n.folders[key[:end]] = name
	}
}

// Clash returns a file that some system cannot hold beside a file of this name.
func (n *Names) Clash(name string) (other string, clashes bool) {
	key := fold(name)
	other = n.folders[key]
	for end := len(key); end > 0 && other == ""; end = strings.LastIndexByte(key[:end], '/') {
		other = n.files[key[:end]]
	}
	return other, other != ""
}
