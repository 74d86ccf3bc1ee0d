package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/rules-pak/rules_pak/tools/internal/version"
)

const packerPrefix = "packer-" + version.Version + "-"

// A platform is a system and a CPU, by Go's names for them.
type platform struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
}

func (p platform) packerName() string {
	name := packerPrefix + p.OS + "-" + p.Arch
	if p.OS == "windows" {
		name += ".exe"
	}
	return name
}

// buildPacker returns the packer's binary for one platform.
func buildPacker(root string, p platform) ([]byte, error) {
	module, err := os.ReadFile(filepath.Join(root, "MODULE.bazel"))
	if err != nil {
		return nil, err
	}
	sdk, err := pinnedSDK(module)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "packer")

	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", binary, "./tools/packer")
	build.Dir = root
	// These override whatever the user has set that would reach the binary.
	build.Env = append(os.Environ(), "GOOS="+p.OS, "GOARCH="+p.Arch, "GOTOOLCHAIN="+sdk,
		"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOEXPERIMENT=", "GOFIPS140=off", "GOFLAGS=-mod=readonly", "GOWORK=off")
	if _, err := output(build); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// pinnedSDK returns the Go that MODULE.bazel asks for. A binary's bytes depend
// on its compiler, so a release does not take whichever is installed.
func pinnedSDK(module []byte) (string, error) {
	match := regexp.MustCompile(`go_sdk\.download\(version = "([^"]+)"\)`).FindSubmatch(module)
	if match == nil {
		return "", errors.New(`MODULE.bazel has no go_sdk.download(version = "..."), which names the Go to build with`)
	}
	return "go" + string(match[1]), nil
}
