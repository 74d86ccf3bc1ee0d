// Package bazel tests the rules by running real Bazel through bazelw:
//
//	go test -tags bazel -timeout 30m ./tests/bazel
//
// Most tests are scripts in testdata, in the language of
// [github.com/rogpeppe/go-internal/testscript] with the commands that
// script_test.go adds. Each script runs in a package of its own, and all those
// of one test share a module and its Bazel server.
//
// The tests that compile Go with the default Bazel take turns on one server.
// The others each have their own, and run in parallel.
package bazel
