module example.com/pipeline

go 1.25.0

// For editors and linters. Bazel takes both from MODULE.bazel.
require (
	github.com/bazelbuild/rules_go v0.59.0
	github.com/rules-pak/rules_pak v0.0.0
)

require (
	github.com/cenkalti/backoff/v5 v5.0.3 // indirect
	github.com/klauspost/compress v1.21.0 // indirect
	golang.org/x/sys v0.47.0 // indirect
	golang.org/x/text v0.41.0 // indirect
)

replace github.com/rules-pak/rules_pak => ../..
