package build

import (
	"os"
	"syscall"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func (s *studio) mapFile(parts ...string) (memory []byte, unmap func()) {
	file, err := os.OpenFile(s.path(parts...), os.O_RDWR, 0)
	game.Must(s.t, err)
	defer file.Close()
	memory, err = syscall.Mmap(int(file.Fd()), 0, 100, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	game.Must(s.t, err)
	return memory, func() { game.Must(s.t, syscall.Munmap(memory)) }
}

func TestRebuildsSeeWritesThroughAMemoryMap(t *testing.T) {
	s := &studio{t: t, dir: t.TempDir()}
	game.Lay(t, s.path("art"), fixture.Tree{"a": fixture.Prose(1, 900)})
	memory, unmap := s.mapFile("art", "a")
	memory[0]++
	s.build("out", later())
	memory[0]++ // the page is dirty already, so no time moves
	unmap()
	s.build("out", later())
	s.checkAgainstCleanBuild()
}

// On tmpfs, no time moves for a page that was read before it was written.
func TestRebuildsTrustNoStampOfOtherFileSystems(t *testing.T) {
	dir, err := os.MkdirTemp("/dev/shm", "")
	game.Must(t, err)
	defer os.RemoveAll(dir)
	s := &studio{t: t, dir: dir}
	game.Lay(t, s.path("art"), fixture.Tree{"a": fixture.Prose(1, 900)})
	s.build("out", later())
	memory, unmap := s.mapFile("art", "a")
	copy(memory[1:], string(memory[:50]))
	unmap()
	s.build("out", later())
	s.checkAgainstCleanBuild()
}
