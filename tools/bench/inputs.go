package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// games are Debian's packages, less "-data".
var games = []string{"wesnoth-1.16", "megaglest", "supertux", "neverball"}

const (
	tenFiles     = "10 files"
	someFiles    = "10,000 files"
	manyFiles    = "100,000 files"
	tenthGiBFile = "0.1 GiB file"
	oneGiBFile   = "1 GiB file"
	threeGiBFile = "3 GiB file"
)

type shape struct{ files, size int64 }

var generated = map[string]shape{
	tenFiles: {10, 20_000}, someFiles: {10_000, 2000}, manyFiles: {100_000, 2000},
	tenthGiBFile: {1, 1 << 30 / 10}, oneGiBFile: {1, 1 << 30}, threeGiBFile: {1, 3 << 30},
}

// recipes make the files that jobs start from.
var recipes = map[string]string{
	"a.fores":   "packer create a.fores in/ --force-names",
	"zlib.size": "python3 -c '" + zlibSize + "' >zlib.size",
	"a.zip":     "cd in && zip -qr ../a.zip .",
	// The same pack with one file edited. The file is replaced, as it is a hard link.
	"b.fores": `cp -al in edited
		sed -i '$a edit' "$(find edited -type f -size +1 -size -100k | sort | sed -n 1p)"
		packer create b.fores edited --force-names`,
}

// chosen drops the games that were not asked for.
func (l *lab) chosen(inputs []string) []string {
	return slices.DeleteFunc(slices.Clone(inputs), func(input string) bool {
		return slices.Contains(games, input) && !l.games.MatchString(input)
	})
}

// prepare makes an input's scratch folder, with the named recipes' files.
func (l *lab) prepare(input string, needs ...string) error {
	err := os.Mkdir(filepath.Join(l.scratch, input), 0o777)
	if s, isGenerated := generated[input]; errors.Is(err, os.ErrExist) {
		err = nil
	} else if err == nil && isGenerated {
		err = generate(filepath.Join(l.scratch, input, "in"), s)
	} else if err == nil {
		err = l.linkGame(input)
	}
	for _, file := range needs {
		if err == nil {
			_, err = l.sh(input, fmt.Sprintf("if [ ! -e %s ]; then %s; fi", file, recipes[file]))
		}
	}
	return err
}

// linkGame fetches a game if need be, and reads it once to warm the page cache.
func (l *lab) linkGame(game string) error {
	if _, err := os.Stat(filepath.Join(l.cache, game)); err != nil {
		log.Printf("fetching %s-data", game)
		// Some of the symbolic links dangle.
		_, err := l.sh(game, fmt.Sprintf(`apt-get download %[1]s-data
			dpkg-deb --extract ./*.deb fetched
			find fetched -type l -delete
			mv fetched "$CACHE/%[1]s"`, game))
		if err != nil {
			return err
		}
	}
	_, err := l.sh(game, fmt.Sprintf(`cp -al "$CACHE/%s" in; tar c in | wc -c`, game))
	return err
}

// generate writes distinct files, a hundred to a folder. About half their
// bytes are text, in stretches, and the rest noise.
func generate(dir string, s shape) error {
	const stretch = 2 << 20
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	words := []string{"unit", "hitpoints", "village", "image", "sound", "north", "attack", "name"}
	var content []byte
	for len(content) < stretch {
		content = fmt.Appendf(content, "%s=%d\n", words[random.IntN(len(words))], random.IntN(1000))
	}
	content = append(content[:stretch], make([]byte, stretch)...)
	_, _ = source.Read(content[stretch:]) // it cannot fail

	for i := range s.files {
		path := filepath.Join(dir, generatedPath(i))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		parts := []io.Reader{bytes.NewReader(fmt.Append(nil, i)), bytes.NewReader(content[random.IntN(len(content)):])}
		for range s.size/int64(len(content)) + 1 {
			parts = append(parts, bytes.NewReader(content))
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.CopyN(file, io.MultiReader(parts...), s.size)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func generatedPath(i int64) string { return fmt.Sprintf("units/set%04d/asset%06d.bin", i/100, i) }
