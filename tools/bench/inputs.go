package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/internal/fnv"
)

// These are Debian's packages.
const (
	wesnoth   = "wesnoth-1.16-data"
	megaglest = "megaglest-data"
	supertux  = "supertux-data"
	neverball = "neverball-data"
)

var games = []string{wesnoth, megaglest, supertux, neverball}

const (
	tenFiles     = "10-files"
	manyFiles    = "200000-files"
	millionFiles = "1000000-files"
	manyFolders  = "4000-folders"
	oneHash      = "4000-files-of-one-hash"
	smallFile    = "1-MB-file"
	largeFile    = "30-MB-file"
	hugeFile     = "2-GiB-file"
	looseFiles   = "16000-files"
	largeGame    = "3-GB-game"
)

// A shape describes a generated input.
type shape struct {
	files, perFolder int
	content          func(file int) io.Reader
}

var generated = map[string]shape{
	tenFiles:     {10, 100, mixed(20_000)},
	manyFiles:    {200_000, 100, mixed(2000)},
	millionFiles: {1_000_000, 100, mixed(100)},
	manyFolders:  {4000, 1, mixed(2000)},
	oneHash:      {4000, 100, colliding},
	smallFile:    {1, 1, mixed(1e6)},
	largeFile:    {1, 1, mixed(30e6)},
	hugeFile:     {1, 1, mixed(2 << 30)},
	looseFiles:   {16_000, 100, mixed(2000)},
	largeGame:    {3000, 500, mixed(1e6)},
}

func isGame(input string) bool { return generated[input].files == 0 }

// link makes "in", and reads it once to warm the page cache. A game's files are
// hard links, so a job may replace them but not write into them.
func (l lab) link(ctx context.Context, input string) error {
	cached := filepath.Join(l.cache, input)
	_, err := os.Stat(cached)
	if err != nil {
		log.Printf("making %s", cached)
		if isGame(input) {
			_, err = l.sh(ctx, `apt-get download "$INPUT"; dpkg-deb --extract ./*.deb made; `+tidyMade)
		} else {
			err = generated[input].write(filepath.Join(l.dir, "made"))
		}
		if err == nil {
			err = os.Rename(filepath.Join(l.dir, "made"), cached)
		}
	}
	if err != nil {
		return err
	}
	link := "ln -s"
	if isGame(input) {
		link = "cp -al"
	}
	_, err = l.sh(ctx, link+` "$1" in; tar c in/. | wc -c`, cached)
	return err
}

// tidyMade leaves a game with what every format can hold. Some of the symbolic links dangle.
const tidyMade = "find made -type l -delete; find made -type d -empty -delete"

// editOneFile adds a line to the first file of some size in the folder $tree.
const editOneFile = `sed -i '$a edit' "$(find "$tree" -type f -size +4 -size -100k | sort | sed -n 1p)"` + "\n"

func (s shape) path(file int) string {
	return fmt.Sprintf("set%04d/asset%06d.bin", file/s.perFolder, file)
}

func (s shape) write(dir string) error {
	for i := range s.files {
		path := filepath.Join(dir, s.path(i))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, s.content(i))
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// mixed gives distinct files of a size. They are stretches of text and of noise by turns.
func mixed(size int64) func(int) io.Reader {
	return func(file int) io.Reader {
		var seed [32]byte
		copy(seed[:], fmt.Sprint(file))
		return io.LimitReader(&stretches{source: rand.NewChaCha8(seed), isText: file%2 == 1}, size)
	}
}

// stretches is endless, and changes its kind with each read.
type stretches struct {
	source *rand.ChaCha8
	isText bool
}

func (s *stretches) Read(b []byte) (int, error) {
	if s.isText = !s.isText; !s.isText {
		return s.source.Read(b)
	}
	words := []string{"unit", "hitpoints", "village", "image", "sound", "north", "attack", "name"}
	for random, rest := rand.New(s.source), b; len(rest) > 0; {
		rest = rest[copy(rest, fmt.Sprintf("%s=%d\n", words[random.IntN(len(words))], random.IntN(1000))):]
	}
	return len(b), nil
}

// colliding gives 4,096 distinct files with one FNV-1a hash. The two blocks collide
// after any state with the low byte of the first, and one more byte brings that back.
func colliding(file int) io.Reader {
	blocks := [2]string{"8yn0iYCKYHlIj4-BwPqk", "GReLUrM4wMqfg9yzV3KQ"}
	var content []byte
	for bit := range 12 {
		content = append(append(content, blocks[file>>bit&1]...), 0)
		for byte(fnv.Sum(content)) != byte(fnv.Sum(nil)) {
			content[len(content)-1]++
		}
	}
	return bytes.NewReader(content)
}
