package extract

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
)

// A move puts a staged file, or a whole folder, in its place.
type move struct {
	path     string
	replaced fs.FileInfo // nil if the place is free
}

// planMoves returns the moves that bring tree into root, or everything that is
// in their way.
func planMoves(root *os.Root, tree *folder, overwrite bool) ([]move, error) {
	var moves []move
	var problems formats.Problems
	// existing returns what is at path, or plans the move if nothing is.
	existing := func(path string) (fs.FileInfo, string) {
		info, err := root.Lstat(filepath.FromSlash(path))
		if errors.Is(err, fs.ErrNotExist) {
			moves = append(moves, move{path: filepath.FromSlash(path)})
		} else if err != nil {
			problems = append(problems, err)
		}
		return info, filepath.Join(root.Name(), path)
	}
	var plan func(dir *folder)
	plan = func(dir *folder) {
		for _, entry := range dir.files {
			switch info, shown := existing(entry.Path); {
			case info == nil:
			case info.IsDir():
				problems.Addf("%q is a folder, and the archive has a file there; move it away", shown)
			case !overwrite:
				problems.Addf("%q exists; pass --overwrite to replace it", shown)
			default:
				moves = append(moves, move{filepath.FromSlash(entry.Path), info})
			}
		}
		for _, child := range dir.folders {
			switch info, shown := existing(child.path); {
			case info == nil:
			case info.Mode().Type() != fs.ModeDir:
				problems.Addf("%q is a file or a link, and the archive has a folder there; move it away", shown)
			default:
				plan(child)
			}
		}
	}
	plan(tree)
	return moves, problems.Err()
}

// commit makes all moves from the folder staged, or none. Replaced files wait
// in a folder of their own until the last move is made.
func commit(root *os.Root, staged string, moves []move) error {
	aside := disk.TempName()
	if err := root.Mkdir(aside, 0o700); err != nil {
		return err
	}
	var done [][2]string
	rename := func(from, to string) error {
		err := root.Rename(from, to)
		if err == nil {
			done = append(done, [2]string{from, to})
		}
		return err
	}
	for i, m := range moves {
		from := filepath.Join(staged, m.path)
		var err error
		if m.replaced != nil {
			if m.replaced.Mode().IsRegular() {
				_ = root.Chmod(from, m.replaced.Mode().Perm()) // FAT and some shares have no permissions
			}
			err = rename(m.path, filepath.Join(aside, strconv.Itoa(i)))
		}
		if err == nil {
			err = rename(from, m.path)
		}
		if err != nil {
			return undo(root, done, aside, cannotWrite(filepath.Join(root.Name(), m.path), err))
		}
	}
	return root.RemoveAll(aside)
}

// undo takes renames back, and returns the failure that called for it.
func undo(root *os.Root, renames [][2]string, aside string, failure error) error {
	var stuck formats.Problems
	for _, rename := range slices.Backward(renames) {
		if err := root.Rename(rename[1], rename[0]); err != nil {
			stuck = append(stuck, err)
		}
	}
	if len(stuck) > 0 {
		return fmt.Errorf("%w\nsome replaced files could not be put back, and are in %s: %w", failure, filepath.Join(root.Name(), aside), stuck)
	}
	return errors.Join(fmt.Errorf("%w; nothing was changed", failure), root.Remove(aside))
}

// cannotWrite words the error of a system call without its temporary paths.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %q: %w", path, errors.Unwrap(err))
}
