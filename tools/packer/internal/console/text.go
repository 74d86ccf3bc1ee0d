package console

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isUnsafe picks the characters that could move a cursor or reorder a line.
func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r >= '\u061c' && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape writes control characters, and bytes that are not UTF-8, as Go would
// in a string literal. No valid path has a backslash, so it is unambiguous.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var escaped strings.Builder
	for len(text) > 0 {
		r, width := utf8.DecodeRuneInString(text)
		char := text[:width]
		if isUnsafe(r) || r == utf8.RuneError && width == 1 {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		escaped.WriteString(char)
		text = text[width:]
	}
	return escaped.String()
}

// JSONPath returns a path as JSON can hold it: as it is, unless it is not UTF-8.
func JSONPath(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return Escape(path)
}

// jsonEscaper escapes the unsafe characters that JSON would let through. The
// encoder hands it a whole value at a time.
type jsonEscaper struct{ out io.Writer }

func (e jsonEscaper) Write(encoded []byte) (int, error) {
	for rest := encoded; ; {
		i := bytes.IndexFunc(rest, func(r rune) bool { return r != '\n' && isUnsafe(r) })
		if i < 0 {
			_, err := e.out.Write(rest)
			return len(encoded), err
		}
		r, width := utf8.DecodeRune(rest[i:])
		if _, err := fmt.Fprintf(e.out, `%s\u%04x`, rest[:i], r); err != nil {
			return 0, err
		}
		rest = rest[i+width:]
	}
}

// Size returns a number of bytes as a person would say it.
func Size(bytes int64) string {
	if -1024 < bytes && bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	value, units := float64(bytes)/1024, "KMGTPE"
	for ; math.Abs(value) >= 1023.95; value /= 1024 { // more would read "1024.0"
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", value, units[0])
}

// Percent returns part as a share of whole. Only nothing is 0%, and only the whole is 100%.
func Percent(part, whole int64) string {
	if whole == 0 {
		return "-"
	}
	percent := 100 * float64(part) / float64(whole)
	switch rounded := math.Round(percent); {
	case part == 0 || part == whole || rounded != 0 && rounded != 100:
		return fmt.Sprintf("%.0f%%", rounded)
	case percent < 0.1:
		return "<0.1%"
	case part < whole && percent > 99.9:
		return ">99.9%"
	case part > whole && percent < 100.1:
		return ">100%"
	}
	return fmt.Sprintf("%.1f%%", percent)
}

// Count returns a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
