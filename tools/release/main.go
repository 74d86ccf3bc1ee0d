// Release writes the files of a release: the Bazel module as an archive, the
// packer for each platform, and their SHA-256 sums. The same tracked files give
// the same bytes on any machine.
//
//	go run ./tools/release [-o DIR] [-url URL] [module | OS/ARCH]...
//
// With the URL of the folder that will host these files, the module downloads
// its packer from there. Without, it builds the packer from source.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	moduleTarget = "module"
	sumsName     = "SHA256SUMS"
)

var targets = []string{moduleTarget, "darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	out := flag.String("o", "dist", "the `folder` to write to")
	host := flag.String("url", "", "the `URL` of the folder that will host the files; without it, the module builds its packer from source")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: go run ./tools/release [-o folder] [-url URL] [target...]\nTargets (default: all): %s\n", strings.Join(targets, " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = targets
	}
	if err := release(*out, *host, chosen); err != nil {
		log.Fatal(err)
	}
}

// release writes nothing until every chosen target is made.
func release(out, host string, chosen []string) error {
	for _, target := range chosen {
		if !slices.Contains(targets, target) {
			return fmt.Errorf("unknown target %q; put flags first, and choose from %s", target, strings.Join(targets, ", "))
		}
	}
	platforms, hasModule := platformsAmong(chosen), slices.Contains(chosen, moduleTarget)
	if host != "" {
		if !hasModule || len(platforms) == 0 {
			return errors.New("-url writes the packers' hashes into the module, so name both module and a platform, or no target at all")
		}
		if err := checkHost(host); err != nil {
			return err
		}
	}
	root, err := output(exec.Command("git", "rev-parse", "--show-toplevel"))
	if err != nil {
		return fmt.Errorf("%w; run this in a Git checkout of rules_pak", err)
	}
	root = strings.TrimSpace(root)

	files := map[string][]byte{}
	for _, p := range platforms {
		if files[p.packerName()], err = buildPacker(root, p); err != nil {
			return fmt.Errorf("%s: %w", p.packerName(), err)
		}
	}
	if hasModule {
		replaced := map[string][]byte{}
		if host != "" {
			if replaced[prebuiltList], err = listPrebuilt(host, platforms, files); err != nil {
				return err
			}
		}
		if files[archiveName], err = archiveCheckout(root, replaced); err != nil {
			return fmt.Errorf("%s: %w", moduleTarget, err)
		}
	}
	files[sumsName] = sums(files)
	if err := writeFiles(out, files); err != nil {
		return err
	}
	if host != "" {
		fmt.Print("\nOnce these are uploaded, users add to their MODULE.bazel:\n\n", dependencyLines(host, files[archiveName]))
	}
	return nil
}

// platformsAmong returns each chosen platform once, in the order of [targets].
func platformsAmong(chosen []string) (platforms []platform) {
	for _, target := range targets {
		if goos, goarch, isPlatform := strings.Cut(target, "/"); isPlatform && slices.Contains(chosen, target) {
			platforms = append(platforms, platform{goos, goarch})
		}
	}
	return platforms
}

// sums lists the files as sha256sum would.
func sums(files map[string][]byte) []byte {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text = fmt.Appendf(text, "%x  %s\n", sha256.Sum256(files[name]), name)
	}
	return text
}

func writeFiles(out string, files map[string][]byte) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path, mode := filepath.Join(out, name), os.FileMode(0o666)
		if strings.HasPrefix(name, packerPrefix) {
			mode = 0o777
		}
		if err := os.WriteFile(path, files[name], mode); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// output runs a command and returns what it printed.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args[:2], " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(stdout), nil
}
