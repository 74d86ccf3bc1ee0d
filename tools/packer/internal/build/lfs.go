package build

import "github.com/rules-pak/rules_pak/internal/scan"

// RefusePointers is [scan.RefusePointers].
var RefusePointers = scan.RefusePointers

var findPointers = scan.FindPointers
