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
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

// projectFiles are the patterns for what sits beside a manifest, now or later,
// and is no asset.
var projectFiles = []string{"/.*", "/MODULE.bazel", "/MODULE.bazel.lock", "/REPO.bazel", "/WORKSPACE.bazel", "/report.html"}

// findings sort a folder's contents. All lists are in path order.
type findings struct {
	assets []formats.File
	// archives are those at the top, and outputs those in the folder "out" if
	// it holds nothing else.
	archives, outputs []string
	// project holds what matches projectFiles, and unreadable what is neither a
	// file nor a folder, as a broken link.
	project, unreadable []string
}

func survey(ctx context.Context, dir string, threads int) (findings, error) {
	var found findings
	var mutex sync.Mutex
	setAside := func(list *[]string, path string) bool {
		mutex.Lock()
		defer mutex.Unlock()
		*list = append(*list, path)
		return true
	}
	project := manifest.NewPatterns(projectFiles)
	files, err := scan.Tree(ctx, dir, scan.Options{
		Threads: threads,
		Keep:    manifest.Filter{}.Keeps,
		Prune: func(path string, entry fs.FileInfo) bool {
			switch {
			case manifest.IsLitter(entry.Name()) || scan.IsBazelLink(entry):
				return true
			case !strings.Contains(path, "/") && project.Match(path):
				return setAside(&found.project, path)
			}
			return isUnreadable(filepath.Join(dir, path), entry) && setAside(&found.unreadable, path)
		},
	})
	slices.SortFunc(files, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(found.project)
	slices.Sort(found.unreadable)

	isInOut := func(file formats.File) bool { return strings.HasPrefix(file.Path, outFolder+"/") }
	outIsCategory := slices.ContainsFunc(files, func(file formats.File) bool { return isInOut(file) && !isBuilt(file.Path) })
	for _, file := range files {
		switch {
		case isInOut(file) && !outIsCategory:
			found.outputs = append(found.outputs, file.Path)
		case !strings.Contains(file.Path, "/") && (isBuilt(file.Path) || isExtractedZip(file.Path, files)):
			found.archives = append(found.archives, file.Path)
		default:
			found.assets = append(found.assets, file)
		}
	}
	return found, err
}

// outFolder is where "packer build" writes by default.
const outFolder = "out"

func isUnreadable(diskPath string, entry fs.FileInfo) bool {
	if entry.Mode().IsRegular() || entry.IsDir() {
		return false
	}
	target, err := os.Stat(diskPath)
	return err != nil || !target.IsDir() && !target.Mode().IsRegular() && !scan.IsLink(target)
}

// isBuilt reports whether a file is of a kind that the packer writes.
func isBuilt(path string) bool {
	return archive.ByExtension(path) != nil && !strings.EqualFold(filepath.Ext(path), ".zip") || strings.EqualFold(filepath.Ext(path), filepath.Ext(fores.IndexName))
}

// isExtractedZip tells a pack from a ZIP that is an asset, by its folder.
func isExtractedZip(path string, files []formats.File) bool {
	return strings.EqualFold(filepath.Ext(path), ".zip") && slices.ContainsFunc(files, func(file formats.File) bool {
		folder, _, isBelow := strings.Cut(file.Path, "/")
		return isBelow && strings.EqualFold(folder, buildfile.TargetName(path))
	})
}
