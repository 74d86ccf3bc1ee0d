package starter

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// projectFiles are the patterns for what sits beside a manifest, now or later,
// and is no asset.
var projectFiles = []string{"/.*", "/*.bazel", "/*.bazelrc", "/*.bzl", "/MODULE.bazel.lock", "/report.html"}

// outFolder is where "packer build" writes by default.
const outFolder = "out"

// A reason is why something that lies among the assets is excluded by name.
type reason string

const (
	secret      reason = "possible secrets"
	unreadable  reason = "broken links or special files"
	linkOutside reason = "links that lead out of the project"
)

var reasons = []reason{secret, unreadable, linkOutside}

// findings sort a folder's contents. All lists are in path order.
type findings struct {
	assets []formats.File
	// archives are those at the top, and outputs those in the folder "out" if
	// it holds nothing else.
	archives, outputs []string
	// project holds what matches projectFiles.
	project  []string
	excluded map[reason][]string
}

func survey(ctx context.Context, dir string, checkLink func(diskPath string) error, threads int) (findings, error) {
	found := findings{excluded: map[reason][]string{}}
	var mutex sync.Mutex
	project := manifest.NewPatterns(projectFiles)
	files, err := scan.Tree(ctx, dir, scan.Options{
		Threads:     threads,
		Keep:        manifest.Filter{}.Keeps,
		SkipOutputs: true,
		Prune: func(path string, entry fs.FileInfo) bool {
			if scan.IsLitter(entry.Name()) || scan.IsBazelLink(entry) || slices.Contains(buildfile.BuildFileNames(), path) && !entry.IsDir() {
				return true
			}
			isProjects := !strings.Contains(path, "/") && project.Match(path)
			why := reasonToExclude(filepath.Join(dir, path), entry, checkLink)
			mutex.Lock()
			defer mutex.Unlock()
			if isProjects {
				found.project = append(found.project, path)
			} else if why != "" {
				found.excluded[why] = append(found.excluded[why], path)
			}
			return isProjects || why != ""
		},
	})
	slices.SortFunc(files, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(found.project)
	for _, paths := range found.excluded {
		slices.Sort(paths)
	}
	found.sortOut(files)
	return found, err
}

// reasonToExclude returns why a build would stop at an entry, or "".
func reasonToExclude(diskPath string, entry fs.FileInfo, checkLink func(string) error) reason {
	if scan.IsSecret(entry.Name()) {
		return secret
	}
	if entry.Mode().IsRegular() || entry.IsDir() {
		return ""
	}
	if target, err := os.Stat(diskPath); err != nil || !target.IsDir() && !target.Mode().IsRegular() && !scan.IsLink(target) {
		return unreadable
	}
	if checkLink(diskPath) != nil {
		return linkOutside
	}
	return ""
}

// sortOut tells the assets from the archives that were built or unpacked here.
func (f *findings) sortOut(files []formats.File) {
	folders, outIsCategory := map[string]bool{}, false
	for _, file := range files {
		if folder, _, isBelow := strings.Cut(file.Path, "/"); isBelow {
			folders[strings.ToLower(folder)] = true
			outIsCategory = outIsCategory || folder == outFolder && !isBuilt(file.Path)
		}
	}
	for _, file := range files {
		// A plain .zip is as likely an asset as a pack, unless its folder lies beside it.
		mayBeAsset := strings.EqualFold(filepath.Ext(file.Path), "."+string(anyExtension())) && !folders[strings.ToLower(buildfile.TargetName(file.Path))]
		switch {
		case strings.HasPrefix(file.Path, outFolder+"/") && !outIsCategory:
			f.outputs = append(f.outputs, file.Path)
		case !strings.Contains(file.Path, "/") && isBuilt(file.Path) && !mayBeAsset:
			f.archives = append(f.archives, file.Path)
		default:
			f.assets = append(f.assets, file)
		}
	}
}

// isBuilt reports whether a file is of a kind that the packer writes.
func isBuilt(path string) bool {
	return archive.ByExtension(path) != nil || strings.EqualFold(filepath.Ext(path), filepath.Ext(fores.IndexName))
}
