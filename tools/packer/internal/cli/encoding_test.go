package cli

import (
	"strings"
	"testing"
)

func TestEncodingNamed(t *testing.T) {
	for names, c := range map[string]struct{ raw, want string }{
		"cp866 CP866 866 ibm866":             {"\xa4", "д"},
		"cp1251 1251 Windows-1251":           {"\xe4", "д"},
		"cp437 437 cp850":                    {"\x81", "ü"},
		"shift_jis Shift-JIS sjis cp932 932": {"\x95\x5c", "表"},
		"gbk gb2312 cp936":                   {"\xb1\xed", "表"},
		"big5 cp950":                         {"\xaa\xed", "表"},
		"euc-kr cp949":                       {"\xb9\xae", "문"},
		"raw":                                {"\xa4", "\xa4"},
	} {
		for name := range strings.FieldsSeq(names) {
			found, err := encodingNamed(name)
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := found.NewDecoder().String(c.raw); got != c.want {
				t.Errorf("%s gives %q, want %q", name, got, c.want)
			}
		}
	}
	for _, name := range []string{"", "russian", "utf-16", "UTF-16LE", "ibm037"} {
		if _, err := encodingNamed(name); err == nil {
			t.Errorf("%q passes", name)
		}
	}
}
