package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
)

// A misreading is what a sound pattern would mean in another tool, or to someone
// in a hurry: ".psd" for "*.psd". It matters only if a file's fate depends on it.
type misreading struct {
	typed, meant string
	// plain spells typed so that it has no misreading.
	plain string
	// folder, if set, starts typed. Files in such a folder show that it is meant as typed.
	folder string
}

type misreadings struct {
	list  []misreading
	meant Patterns // of the list
}

// workingFiles are the extensions of editors' own files. Other bare words, such
// as raw and obj, are more likely the names of folders.
var workingFiles = []string{"aseprite", "bak", "blend", "blend1", "kra", "psb", "psd", "spp", "xcf", "ztl"}

func newMisreadings(source Source, patterns []string) misreadings {
	var m misreadings
	var meant []string
	for _, typed := range patterns {
		for _, reading := range misread(source, typed) {
			if clean, err := CleanPattern(reading.meant); err == nil {
				reading.typed, reading.meant = typed, clean
				m.list, meant = append(m.list, reading), append(meant, clean)
			}
		}
	}
	m.meant = NewPatterns(meant)
	return m
}

func misread(source Source, typed string) []misreading {
	var readings []misreading
	if !strings.Contains(typed, "/") {
		for _, meant := range misreadName(typed) {
			readings = append(readings, misreading{meant: meant, plain: "**/" + typed})
		}
	}
	if strings.ContainsAny(typed, ",;|") && !strings.ContainsAny(typed, "*?[{") {
		for part := range strings.FieldsFuncSeq(typed, func(r rune) bool { return strings.ContainsRune(",;|", r) }) {
			part = strings.TrimSpace(part)
			for _, meant := range append(misreadName(part), part) {
				readings = append(readings, misreading{meant: meant, plain: strings.NewReplacer(",", "[,]", ";", "[;]", "|", "[|]").Replace(typed)})
			}
		}
	}
	if strings.ContainsAny(typed, "[{") && !strings.Contains(typed, "[[]") {
		// A name such as a[1].png, copied from a file manager.
		readings = append(readings, misreading{meant: strings.NewReplacer("[", "[[]", "{", "[{]", "}", "[}]").Replace(typed)})
	}
	// A path that starts above dir, or in the archive.
	parts := strings.Split(strings.TrimPrefix(typed, "/"), "/")
	for i := 1; i < len(parts) && !strings.ContainsAny(parts[i-1], "*?[{"); i++ {
		if start := fold(strings.Join(parts[:i], "/")); fold(parts[i-1]) == fold(path.Base(source.Dir)) || start == fold(source.Prefix) {
			plain := "{" + parts[0] + "}/" + strings.Join(parts[1:], "/")
			readings = append(readings, misreading{meant: "/" + strings.Join(parts[i:], "/"), plain: plain, folder: parts[0]})
		}
	}
	return readings
}

func misreadName(typed string) []string {
	switch {
	case typed == "*.*":
		return []string{"*"} // on Windows it matches names without a dot too
	case strings.ContainsAny(typed, "*?"):
		return nil
	case strings.LastIndexByte(typed, '.') == 0:
		return []string{"*" + typed}
	case slices.Contains(workingFiles, strings.ToLower(typed)):
		return []string{"*." + typed}
	}
	return nil
}

// check names, for each pattern, the first of the suspects whose fate would be
// another under a misreading. Kept are all files of the source.
func (m misreadings) check(key, fate string, suspects, kept []formats.File) formats.Problems {
	if len(m.list) == 0 {
		return nil
	}
	var problems formats.Problems
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(file formats.File) bool { return !m.meant.Match(file.Path) })
	slices.SortFunc(suspects, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	reported := map[string]bool{}
	for _, reading := range m.list {
		meant, folder := NewPatterns([]string{reading.meant}), NewPatterns([]string{"/" + reading.folder})
		i := slices.IndexFunc(suspects, func(file formats.File) bool { return meant.Match(file.Path) })
		if i < 0 || reported[reading.typed] || reading.folder != "" && slices.ContainsFunc(kept, func(file formats.File) bool { return folder.Match(file.Path) }) {
			continue
		}
		cure := fmt.Sprintf("write %q", reading.meant)
		if reading.plain != "" {
			cure += fmt.Sprintf(", or %q if that file is not meant", reading.plain)
		}
		reported[reading.typed] = true
		problems.Addf("the %s pattern %q does not match %q, which would %s; %s", key, reading.typed, suspects[i].Origin(), fate, cure)
	}
	return problems
}
