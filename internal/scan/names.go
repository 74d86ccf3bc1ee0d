package scan

import (
	"slices"
	"strings"
)

// litterNames are the files and folders that systems, editors, version control
// and the packer itself leave among assets.
var litterNames = []string{
	"*~", ".#*", ".*.swo", ".*.swp", "._*", ".directory", ".ds_store",
	".git", ".gitattributes", ".gitignore", ".gitkeep", ".gitmodules", ".hg", ".idea", ".packer-*",
	".svn", ".vs", ".vscode", ".~lock.*", "__macosx", "desktop.ini", "ehthumbs.db", "thumbs.db", "~$*",
}

// secretNames are the files and folders that usually hold keys and passwords.
var secretNames = []string{
	"*.jks", "*.keystore", "*.p12", ".aws", ".env", ".env.*", ".git-credentials", ".gnupg", ".netrc", ".npmrc", ".ssh",
	"export_credentials.cfg", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "minisign.key",
}

var litter, secrets = newNameSet(litterNames), newNameSet(secretNames)

// LitterNames returns what [IsLitter] matches: names in lower case, in rising
// order, in which one * can stand for any text.
func LitterNames() []string { return slices.Clone(litterNames) }

// IsLitter reports whether a file or folder of this name is never an asset.
func IsLitter(name string) bool { return litter.has(name) }

// IsSecret reports whether a file or folder of this name usually holds keys or passwords.
func IsSecret(name string) bool { return secrets.has(name) }

// A nameSet matches names in any case of letters. It is asked about every part of
// every path, so its rules are filed by the first or last byte that they demand.
type nameSet struct{ byFirst, byLast [256][]nameRule }

type nameRule struct {
	prefix, suffix string
	hasStar        bool
}

func newNameSet(names []string) *nameSet {
	set := new(nameSet)
	for _, name := range names {
		var rule nameRule
		rule.prefix, rule.suffix, rule.hasStar = strings.Cut(name, "*")
		rules := &set.byFirst[caseless(name[0])]
		if rule.prefix == "" {
			rules = &set.byLast[caseless(name[len(name)-1])]
		}
		*rules = append(*rules, rule)
	}
	return set
}

func caseless(b byte) byte { return b | ('a' - 'A') }

func (s *nameSet) has(name string) bool {
	matches := func(rule nameRule) bool {
		spare := len(name) - len(rule.prefix) - len(rule.suffix)
		return (spare == 0 || spare > 0 && rule.hasStar) &&
			strings.EqualFold(name[:len(rule.prefix)], rule.prefix) && strings.EqualFold(name[len(name)-len(rule.suffix):], rule.suffix)
	}
	return name != "" && (slices.ContainsFunc(s.byFirst[caseless(name[0])], matches) || slices.ContainsFunc(s.byLast[caseless(name[len(name)-1])], matches))
}
