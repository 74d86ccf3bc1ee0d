package vfs

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/formats"
)

// checkName says why no lookup could ever reach a file or folder of this name.
func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("is empty")
	case name == "." || name == "..":
		return errors.New("is reserved")
	case len(name) > MaxNameLength:
		return fmt.Errorf("is over %d bytes long", MaxNameLength)
	case strings.ContainsAny(name, "/\\\x00"):
		return errors.New(`contains "/", "\" or NUL`)
	}
	return nil
}

// A strictNameError is a name that the game's own tool would refuse. Its text
// is made on demand, as a forced archive can have thousands.
type strictNameError struct {
	origin, name string
	at           int
}

func (e *strictNameError) Error() string {
	_, width := utf8.DecodeRuneInString(e.name[e.at:])
	return fmt.Sprintf("%q: %v: %q contains %q, and .vfs names are made of a-z A-Z 0-9 _ . # @; rename it",
		e.origin, formats.ErrStrictName, e.name, e.name[e.at:e.at+width])
}

func (e *strictNameError) Unwrap() error { return formats.ErrStrictName }

// firstOutsideSet returns the position of the first byte that strict names do
// not allow, or -1.
func firstOutsideSet(name string) int {
	for i := range len(name) {
		switch c := lower(name[i]); {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '_', c == '.', c == '#', c == '@':
		default:
			return i
		}
	}
	return -1
}
