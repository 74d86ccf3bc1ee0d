package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/packer/internal/parts"
)

type publishCommand struct{ buildStep }

// publishAttributes are those of asset_publish, which its params have as JSON.
type publishAttributes struct {
	Product, Channel string
	Number           int
	Optional         map[string][]string
	// Programs are the names of the executable files, and of folders that hold only such.
	Programs []string
}

func (c *publishCommand) Run(ctx context.Context, work formats.Work) error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	var attributes publishAttributes
	if err := json.Unmarshal([]byte(p.keys), &attributes); err != nil {
		return err
	}
	// The list in BUILD says what the release has, so whatever it lacks is meant to go.
	publication := install.Publication{Product: attributes.Product, Channel: attributes.Channel, Number: attributes.Number, DropAny: true, Executable: map[string]bool{}}
	if publication.Files, err = releaseFiles(p); err != nil {
		return err
	}
	// Bazel makes all its outputs executable, and does not track the modes of sources.
	for name := range publication.Files {
		for at := name; at != "." && at != "/"; at = path.Dir(at) {
			publication.Executable[name] = publication.Executable[name] || slices.Contains(attributes.Programs, at)
		}
	}
	if publication.Optional, err = parts.Match(attributes.Optional, publication.Files); err != nil {
		return err
	}
	// An empty line ends the files of each previous release.
	for rest := p.previous; len(rest) > 0; {
		end := slices.Index(rest, "")
		folder, err := folderOf(rest[:end])
		if err != nil {
			return err
		}
		publication.Previous, rest = append(publication.Previous, folder), rest[end+1:]
	}
	_, err = install.Publish(ctx, c.Output, publication, work)
	return err
}

// releaseFiles applies the guards that the command has for a folder.
func releaseFiles(p *params) (install.Files, error) {
	files, err := install.FilesNamed(p.archives)
	if err != nil {
		return nil, err
	}
	var problems formats.Problems
	for _, in := range p.inputs {
		name, err := in.place("")
		switch names := strings.Split(name, "/"); {
		case err != nil:
			problems = append(problems, err)
		case slices.ContainsFunc(names, scan.IsLitter):
		case slices.ContainsFunc(names, scan.IsSecret):
			problems.Addf("%s, in %s, %w; take it out of srcs", in.shortPath, in.label, scan.ErrSecret)
		case files[name] != "" && files[name] != in.path:
			problems.Addf("%s would come from both %s and %s; leave out one, or place it elsewhere with asset_files", name, files[name], in.path)
		default:
			files[name] = in.path
		}
	}
	return files, problems.Err()
}

// folderOf returns the innermost folder that holds all the files of a previous release.
func folderOf(paths []string) (string, error) {
	if len(paths) == 0 {
		return "", errors.New("a target in previous has no files; give it those of the site as it was published")
	}
	folder := path.Dir(paths[0])
	for _, file := range paths {
		for folder != "." && !strings.HasPrefix(file, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	if folder == "." {
		return "", fmt.Errorf("%s and the other files of that previous release have no folder of their own; move them into one", paths[0])
	}
	return folder, nil
}
