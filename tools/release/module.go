package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/rules-pak/rules_pak/tools/internal/version"
)

const (
	moduleName  = "rules_pak-" + version.Version // the one folder in the archive
	archiveName = moduleName + ".tar.gz"
)

// dependencyLines returns what a user's MODULE.bazel needs to take the module from its host.
func dependencyLines(host string, archive []byte) string {
	sum := sha256.Sum256(archive)
	return fmt.Sprintf(`bazel_dep(name = "rules_pak", version = %q)
archive_override(
    module_name = "rules_pak",
    integrity = "sha256-%s",
    strip_prefix = %q,
    urls = [%q],
)
`, version.Version, base64.StdEncoding.EncodeToString(sum[:]), moduleName, hostedAt(host, archiveName))
}

// archiveCheckout archives the files that Git tracks, as they are on disk
// unless replaced has other contents for them.
func archiveCheckout(root string, replaced map[string][]byte) ([]byte, error) {
	// The examples stay, as the Bazel Central Registry tests a release with one of them.
	index, err := output(exec.Command("git", "-C", root, "ls-files", "--stage", "-z", "--", ":!tests"))
	if err != nil {
		return nil, err
	}
	return archiveModule(os.DirFS(root), index, replaced)
}

// archiveModule takes order and modes from Git's index, where they are the same
// on every system, and only the contents from checkout.
func archiveModule(checkout fs.FS, index string, replaced map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressor)
	for line := range strings.SplitSeq(strings.TrimSuffix(index, "\x00"), "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		gitMode, _, _ := strings.Cut(about, " ")
		mode, isFile := map[string]int64{"100644": 0o644, "100755": 0o755}[gitMode]
		if !isFile {
			return nil, fmt.Errorf("%q is a link or a submodule, which not every system can unpack; make it a file", path)
		}
		data, err := fs.ReadFile(checkout, path)
		if err != nil {
			return nil, err
		}
		if contents, isReplaced := replaced[path]; isReplaced {
			data = contents
		}
		header := tar.Header{Name: moduleName + "/" + path, Mode: mode, Size: int64(len(data)), ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		if err := files.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := files.Write(data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(files.Close(), compressor.Close())
	return archive.Bytes(), err
}
