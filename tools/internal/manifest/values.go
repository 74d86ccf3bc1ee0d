package manifest

import (
	"errors"
	"fmt"
	"math/big"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
)

// parseChoice reports whether value is the second of two words.
func parseChoice(value, first, second string) (bool, error) {
	if strings.EqualFold(value, first) || strings.EqualFold(value, second) {
		return strings.EqualFold(value, second), nil
	}
	return false, fmt.Errorf("%q is neither %s nor %s; write one of them", value, first, second)
}

func parseBool(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "yes", "on":
		return true, nil
	case "no", "off":
		return false, nil
	}
	return parseChoice(value, "false", "true")
}

func parseInt(value string, limit int, unit string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(value, unit)))
	if err != nil || n < 0 || n > limit {
		return 0, fmt.Errorf("%q is out of range; write a whole number from 0 to %d", value, limit)
	}
	return n, nil
}

var sizeUnits = map[string]int64{
	"": 1, "b": 1,
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// ParseSize reads bytes, or a number with a unit. It returns 0 for "none".
func ParseSize(value string) (int64, error) {
	if strings.EqualFold(value, "none") {
		return 0, nil
	}
	unit := strings.TrimLeft(value, "0123456789.")
	// A float would round differently from how the number reads.
	size, isNumber := new(big.Rat).SetString(value[:min(len(value)-len(unit), 32)])
	factor, isUnit := sizeUnits[strings.ToLower(strings.TrimSpace(unit))]
	if isNumber && isUnit && (factor > 1 || size.IsInt()) {
		bytes := new(big.Int).Mul(size.Num(), big.NewInt(factor))
		if bytes.Quo(bytes, size.Denom()); bytes.IsInt64() && bytes.Sign() > 0 {
			return bytes.Int64(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a size; write bytes, or a number and a unit, as in 500 MiB or 1.5 GB", value)
}

func parseTime(value string) (time.Time, error) {
	text := strings.ToUpper(strings.Replace(value, " ", "T", 1))
	if len(text) == len(time.DateOnly) {
		text += "T00:00:00Z"
	}
	t, err := time.Parse(time.RFC3339, text)
	if t = t.UTC(); err != nil || t.Year() < 1601 || t.Year() > 9999 {
		return time.Time{}, fmt.Errorf("%q is not a time from 1601 on with its zone; write it as in 2005-06-09T12:00:00Z", value)
	}
	return t, nil
}

// cleanExtension takes "dds", ".dds" and "*.dds" alike.
func cleanExtension(typed string) (string, error) {
	clean := strings.TrimPrefix(strings.TrimPrefix(typed, "*"), ".")
	if clean == "" || strings.ContainsFunc(clean, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }) {
		return "", fmt.Errorf("%.200q is not an extension; write one, in letters and digits", typed)
	}
	return clean, nil
}

// parseArchiveExtension refuses those by which a file would be taken for something else.
func parseArchiveExtension(typed string) (string, error) {
	extension, err := cleanExtension(typed)
	name := "." + extension
	if spec := archive.ByExtension(name); spec != nil && !spec.Takes("extension") || strings.EqualFold(name, path.Ext(fores.IndexName)) {
		return "", fmt.Errorf("%q belongs to another format; choose another, or set format", typed)
	}
	return extension, err
}

func cleanPath(typed string) string { return path.Clean(strings.ReplaceAll(typed, `\`, "/")) }

func isAbsolute(clean string) bool { return path.IsAbs(clean) || len(clean) >= 2 && clean[1] == ':' }

// CleanDir returns a folder, however it was typed, as a clean slash path.
func CleanDir(dir string) (string, error) {
	clean := cleanPath(dir)
	switch {
	case dir == "":
		return "", errors.New(`it is empty; write a folder, or "." for the manifest's own`)
	case isAbsolute(clean):
		return "", fmt.Errorf("%q is absolute, so no other machine could build it; write it relative to the manifest", dir)
	case strings.ContainsAny(clean, "*?"):
		return "", fmt.Errorf("%q has a wildcard; write one folder here, and patterns under include", dir)
	}
	return clean, nil
}

// CleanPrefix returns a folder of an archive as a clean slash path, or "" for
// the root.
func CleanPrefix(prefix string) (string, error) {
	clean := path.Clean(strings.TrimLeft(strings.ReplaceAll(prefix, `\`, "/"), "/"))
	switch {
	case clean == ".":
		return "", nil
	case clean == ".." || strings.HasPrefix(clean, "../") || strings.Contains(clean, ":"):
		return "", fmt.Errorf("%q leads out of the archive; write a folder inside it", prefix)
	}
	return clean, nil
}
