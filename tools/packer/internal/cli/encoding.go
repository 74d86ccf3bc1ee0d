package cli

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// windowsCodePages are those that neither index knows by Windows' number.
var windowsCodePages = map[string]string{"cp874": "windows-874", "cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5"}

// encodingNamed returns the value of --encoding for a code page as
// people spell it, such as "cp1251", "1251" or "windows-1251". The name "raw"
// keeps the bytes.
func encodingNamed(name string) (encoding.Encoding, error) {
	label := strings.ToLower(name)
	if label == "raw" {
		return encoding.Nop, nil
	}
	if strings.Trim(label, "0123456789") == "" {
		label = "cp" + label
	}
	label = cmp.Or(windowsCodePages[label], label)
	found, _ := ianaindex.IANA.Encoding(label)
	if found == nil {
		found, _ = htmlindex.Get(label)
	}
	if found == nil || !keepsASCII(found) {
		return nil, fmt.Errorf("%q is no code page that a ZIP's names can be in; try cp437, cp866, cp1251, shift_jis, gbk, big5 or euc-kr", name)
	}
	return found, nil
}

// keepsASCII is false for UTF-16 and EBCDIC, which would garble every name.
func keepsASCII(e encoding.Encoding) bool {
	const sample = "a/b.txt"
	decoded, err := e.NewDecoder().String(sample)
	return err == nil && decoded == sample
}
