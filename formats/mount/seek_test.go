package mount_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"pgregory.net/rapid"
)

// madeUpGame has stored and deflated files: empty, small, and of many pieces.
func madeUpGame() fixture.Tree {
	return fixture.Tree{
		"small/empty": nil,
		"small/noise": fixture.Noise(1, 70_000),
		"small/prose": fixture.Prose(2, 3000),
		"large/noise": fixture.Noise(3, 1<<20+5),
		"mixed/large": slices.Concat(fixture.Prose(4, 1<<20), fixture.Noise(5, 200_000), make([]byte, 1<<20), fixture.Prose(6, 99_999)),
	}
}

// inEveryFormat runs test on a mount of the folder dir, for each way to ship it.
func inEveryFormat(t *testing.T, dir string, test func(t *testing.T, mounted fs.FS)) {
	files, err := formats.FromFS(os.DirFS(dir))
	game.Must(t, err)
	for _, name := range []string{"Game.fores", "Game.zip", "Game.vfs", "loose"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := mount.Config{Dirs: []string{t.TempDir()}}
			out, err := os.Create(filepath.Join(config.Dirs[0], name))
			game.Must(t, err)
			switch name {
			case "Game.fores":
				_, err = fores.Write(t.Context(), out, files, fores.DefaultOptions())
				config.Packs = []string{"Game"}
			case "Game.zip":
				_, err = zip.Write(t.Context(), out, files, zip.Options{Level: 6, MinGain: 5})
				config.Packs = []string{name}
			case "Game.vfs":
				_, err = vfs.Write(t.Context(), out, files, vfs.Options{ForceNames: true})
			case "loose":
				config.Loose = dir
			}
			game.Must(t, errors.Join(err, out.Close()))
			if name != "Game.vfs" {
				test(t, mustOpen(t, config))
				return
			}
			mounted, err := mount.OpenVFS(out.Name())
			game.Must(t, err)
			defer mounted.Close()
			test(t, mounted)
		})
	}
}

func TestFilesSeek(t *testing.T) {
	files := madeUpGame()
	paths := slices.Sorted(maps.Keys(files))
	inEveryFormat(t, game.Lay(t, t.TempDir(), files), func(t *testing.T, mounted fs.FS) {
		// TestFS runs iotest.TestReader, whose reads of a few bytes are each a system
		// call on a stored file. The package unpack runs it on a large one in memory.
		for _, name := range []string{"small/prose", "mixed/large"} {
			if len(files[name]) < 1<<20 || !isStored(mounted, name) {
				dir, err := fs.Sub(mounted, path.Dir(name))
				game.Must(t, errors.Join(err, fstest.TestFS(dir, path.Base(name))))
			}
		}
		for name := range files {
			file, err := mounted.Open(name)
			game.Must(t, err)
			_, seeks := file.(io.Seeker)
			_, readsAt := file.(io.ReaderAt)
			if !seeks || readsAt != isStored(mounted, name) {
				t.Fatalf("%s: Seeker %v, ReaderAt %v", name, seeks, readsAt)
			}
			game.Must(t, file.Close())
		}
		rapid.Check(t, func(t *rapid.T) {
			name := rapid.SampledFrom(paths).Draw(t, "file")
			file, err := mounted.Open(name)
			game.Must(t, err)
			defer file.Close()
			compareMoves(t, file.(io.ReadSeeker), bytes.NewReader(files[name]))
		})
	})
}

func isStored(mounted fs.FS, name string) bool {
	if packs, ok := mounted.(*mount.FS); ok {
		resource, _ := packs.Lookup(name)
		return resource.Codec == fores.Stored
	}
	return true
}

// compareMoves makes the same random seeks and reads on both.
func compareMoves(t *rapid.T, got io.ReadSeeker, want *bytes.Reader) {
	for range rapid.IntRange(1, 20).Draw(t, "moves") {
		// Numbers that rapid draws lean towards the small.
		target := want.Size()*rapid.Int64Range(0, 16).Draw(t, "sixteenths")/16 + rapid.Int64Range(-70_000, 70_000).Draw(t, "beside")
		whence := rapid.IntRange(io.SeekStart, io.SeekEnd).Draw(t, "whence")
		position, _ := want.Seek(0, io.SeekCurrent)
		offset := target - []int64{0, position, want.Size()}[whence]
		gotAt, gotErr := got.Seek(offset, whence)
		if wantAt, wantErr := want.Seek(offset, whence); gotAt != wantAt || (gotErr == nil) != (wantErr == nil) {
			t.Fatalf("Seek gives %d, %v; want %d, %v", gotAt, gotErr, wantAt, wantErr)
		}
		size := rapid.SampledFrom([]int{0, 1, 100, 4096, 100_000}).Draw(t, "size")
		a, b := make([]byte, size), make([]byte, size)
		gotN, gotErr := io.ReadFull(got, a)
		if wantN, wantErr := io.ReadFull(want, b); !bytes.Equal(a[:gotN], b[:wantN]) || !errors.Is(gotErr, wantErr) {
			t.Fatalf("Read gives %d bytes, %v; want %d, %v, or they differ", gotN, gotErr, wantN, wantErr)
		}
		if at, ok := got.(io.ReaderAt); ok && target >= 0 && size > 0 {
			gotN, gotErr := at.ReadAt(a, target)
			if wantN, wantErr := want.ReadAt(b, target); !bytes.Equal(a[:gotN], b[:wantN]) || !errors.Is(gotErr, wantErr) {
				t.Fatalf("ReadAt gives %d bytes, %v; want %d, %v, or they differ", gotN, gotErr, wantN, wantErr)
			}
		}
	}
}

// TestRangeRequests serves the game in the folder $RULES_PAK_GAME, or a made-up one.
func TestRangeRequests(t *testing.T) {
	dir := cmp.Or(os.Getenv("RULES_PAK_GAME"), game.Lay(t, t.TempDir(), madeUpGame()))
	files, err := formats.FromFS(os.DirFS(dir))
	game.Must(t, err)
	inEveryFormat(t, dir, func(t *testing.T, mounted fs.FS) {
		random := rand.New(rand.NewPCG(1, 1))
		for _, file := range files {
			if file.IsDir || path.Base(file.Path) == "index.html" { // the server redirects to its folder
				continue
			}
			want, err := os.ReadFile(filepath.Join(dir, file.Path))
			game.Must(t, err)
			ranges := map[string][]byte{"": want}
			if size := len(want); size > 0 {
				from := random.IntN(size)
				to := from + random.IntN(size-from)
				ranges[fmt.Sprintf("bytes=%d-%d", from, to)] = want[from : to+1]
				ranges["bytes=-10"] = want[max(size-10, 0):]
			}
			for header, want := range ranges {
				request := httptest.NewRequest(http.MethodGet, (&url.URL{Path: "/" + file.Path}).String(), nil)
				request.Header.Set("Range", header)
				response := httptest.NewRecorder()
				http.FileServerFS(mounted).ServeHTTP(response, request)
				if response.Code/100 != 2 || !bytes.Equal(response.Body.Bytes(), want) {
					t.Fatalf("%s, %q: status %d with %d bytes, want %d bytes", file.Path, header, response.Code, response.Body.Len(), len(want))
				}
			}
		}
	})
}

// BenchmarkSeek reads 4 KiB at random places of a file that stays open, and at
// the middle of one that was just opened, as a server does for a range request.
func BenchmarkSeek(b *testing.B) {
	for _, size := range []int{64 << 10, 64 << 20} {
		files := fixture.Tree{"stored": fixture.Noise(1, size), "deflated": fixture.Prose(1, size)}
		mounted := mount.New(fores.Pack{Name: "Game", Reader: game.Read(b, game.Pack(b, files))})
		buf := make([]byte, 4096)
		readAt := func(b *testing.B, file fs.File, offset int) {
			_, err := file.(io.Seeker).Seek(int64(offset), io.SeekStart)
			game.Must(b, err)
			_, err = io.ReadFull(file, buf)
			game.Must(b, err)
		}
		for name := range files {
			b.Run(fmt.Sprintf("%s/%dKiB/first", name, size>>10), func(b *testing.B) {
				for b.Loop() {
					file, err := mounted.Open(name)
					game.Must(b, err)
					readAt(b, file, size/2)
					game.Must(b, file.Close())
				}
			})
			b.Run(fmt.Sprintf("%s/%dKiB/later", name, size>>10), func(b *testing.B) {
				file, err := mounted.Open(name)
				game.Must(b, err)
				defer file.Close()
				readAt(b, file, size-len(buf))
				for random := rand.New(rand.NewPCG(1, 1)); b.Loop(); {
					readAt(b, file, random.IntN(size-len(buf)))
				}
			})
		}
	}
}
