package action

import "testing"

func TestCompareSums(t *testing.T) {
	built := sums{"A.vfs": "aa", "server/B b.fores": "bb"}
	for golden, want := range map[string]string{
		"aa  A.vfs\nbb  server/B b.fores\n":          "",
		"bb *server/B b.fores\r\n\r\naa *A.vfs":      "",
		"aa  A.vfs\nxx  server/B b.fores\n":          "server/B b.fores has changed",
		"bb  server/B b.fores\n":                     "A.vfs has no sum",
		"aa  A.vfs\nbb  server/B b.fores\ncc  C.vfs": `"C.vfs" has a sum, but is not among the packs`,
	} {
		wantError(t, built.compare(parseSums(golden)), want)
	}
}
