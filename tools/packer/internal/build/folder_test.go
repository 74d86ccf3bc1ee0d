package build

import (
	"bytes"
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func TestADroppedOutputIsDeletedOnlyIfUntouched(t *testing.T) {
	s := &studio{t: t, dir: t.TempDir()}
	needStamps(t, s.dir)
	game.Lay(t, s.path("art"), fixture.Tree{"a": fixture.Prose(1, 300<<10)})
	for _, keptAs := range []string{"", "C.vfs", "2/C.vfs"} {
		s.build("out", later())
		if keptAs != "" {
			s.flipByte(150<<10, "out", "C.vfs")
		}
		want := s.read("out", "C.vfs")
		plan := s.plan("out", later())
		plan.Jobs, plan.checkout.Manifest.Packs = plan.Jobs[:2], plan.checkout.Manifest.Packs[:2]
		result, err := plan.Run(context.Background(), &tally{})
		game.Must(t, err)
		if _, err := os.Stat(s.path("out", "C.vfs")); err == nil || len(result.Removed) != 1 || (result.Removed[0].KeptAs == "") != (keptAs == "") {
			t.Fatalf("removed %+v, want it kept as %q", result.Removed, keptAs)
		}
		if keptAs != "" && !bytes.Equal(s.read("out", disk.KeptFolder, keptAs), want) {
			t.Errorf("%s is not the edited archive", keptAs)
		}
	}
}

// An interrupter calls a function while a build is writing.
type interrupter struct {
	tally
	meanwhile func()
}

func (i *interrupter) Writing(job Job, write func(Options) error) error {
	i.meanwhile()
	return i.tally.Writing(job, write)
}

func TestBuildsIntoOneFolderTakeTurns(t *testing.T) {
	s := &studio{t: t, dir: t.TempDir()}
	game.Lay(t, s.path("art"), fixture.Tree{"a": fixture.Prose(1, 900)})
	_, err := s.plan("out", later()).Run(context.Background(), &interrupter{meanwhile: func() {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
		defer cancel()
		var second tally
		if _, err := s.plan("out", later()).Run(ctx, &second); !errors.Is(err, context.DeadlineExceeded) || second.written > 0 {
			t.Errorf("the second build did %+v and gave %v, where it had to wait", second, err)
		}
	}})
	game.Must(t, err)
	s.build("out", later())
	s.checkAgainstCleanBuild()
}
