// Package version holds the version of rules_pak.
package version

// Version is also the version of the Bazel module. It is a constant, and not
// stamped at link time, so that a new commit does not change the packer's bytes
// and with them every cache key.
const Version = "0.3.0"
