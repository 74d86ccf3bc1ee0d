package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"golang.org/x/sys/unix"
)

// A workspace is a folder with data/ to pack, and out/ with earlier archives.
type workspace struct {
	*testing.T
	dir string
}

var earlierArchives = fixture.Tree{"a.vfs": []byte("earlier"), "a.fores": []byte("earlier")}

func newWorkspace(t *testing.T) workspace {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.must(errors.Join(os.Mkdir(w.path("data"), 0o777), os.Mkdir(w.path("out"), 0o777)))
	for name, content := range earlierArchives {
		w.must(os.WriteFile(w.path("out/"+name), content, 0o666))
	}
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workspace) sparseFile(name string, size int64) {
	w.must(errors.Join(os.WriteFile(w.path(name), nil, 0o666), os.Truncate(w.path(name), size)))
}

// shell prepares a line for bash, which finds the packer that TestMain put on PATH.
func (w workspace) shell(line string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", line)
	cmd.Dir = w.dir
	return cmd
}

// refuses runs a line for each format, which must fail and harm nothing.
func (w workspace) refuses(line, message string, archives ...string) {
	w.Helper()
	for _, archive := range archives {
		cmd := w.shell(strings.ReplaceAll(line, "ARCHIVE", "out/"+archive))
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(string(output), message) {
			w.Errorf("%s: %v: %s", cmd, cmd.ProcessState, output)
		}
	}
	earlierArchives.Check(w, os.DirFS(w.path("out")))
}

func TestWriteErrorLeavesTheOldArchive(t *testing.T) {
	w := newWorkspace(t)
	w.must(os.WriteFile(w.path("data/noise"), fixture.Noise(1, 3<<20), 0o666))
	w.refuses("ulimit -f 1024; packer create ARCHIVE data", "file too large", "a.vfs", "a.fores")
}

func TestOversizedVFSIsRefusedBeforeWriting(t *testing.T) {
	w := newWorkspace(t)
	w.sparseFile("data/a", 2<<30)
	w.sparseFile("data/b", 2<<30)
	w.refuses("ulimit -f 0; packer create ARCHIVE data", "split the pack or use .fores", "a.vfs")
}

func TestSocket(t *testing.T) {
	w := newWorkspace(t)
	w.must(unix.Mknod(w.path("data/socket"), unix.S_IFSOCK|0o666, 0))
	w.refuses("packer create ARCHIVE data", `"data/socket" is not a regular file`, "a.vfs", "a.fores")
}

func TestUnreadableFileAndFolder(t *testing.T) {
	w := newWorkspace(t)
	line := "packer create ARCHIVE data"
	if os.Geteuid() == 0 {
		line = "setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all " + line // or root reads anything
	}
	w.must(os.WriteFile(w.path("data/secret"), []byte("x"), 0))
	w.refuses(line, "data/secret: permission denied", "a.vfs", "a.fores")
	w.must(os.Mkdir(w.path("data/locked"), 0))
	w.refuses(line, "data/locked: permission denied; make it readable", "a.vfs")
}

func TestInterruptLeavesTheOldArchive(t *testing.T) {
	w := newWorkspace(t)
	w.sparseFile("data/huge", 1<<40)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		cmd := w.shell("exec env --default-signal=INT packer create out/a.fores data")
		w.must(cmd.Start())
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if entries, _ := os.ReadDir(w.path("out")); len(entries) > len(earlierArchives) {
				break
			}
		}
		w.must(cmd.Process.Signal(signal))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
			t.Errorf("%v: %v", signal, cmd.ProcessState)
		}
		earlierArchives.Check(t, os.DirFS(w.path("out")))
	}
}

func TestManyFilesWithFewDescriptors(t *testing.T) {
	w := newWorkspace(t)
	for i := range 100 {
		w.must(os.Mkdir(w.path(fmt.Sprint("data/", i)), 0o777))
		first := w.path(fmt.Sprint("data/", i, "/0"))
		w.must(os.WriteFile(first, []byte(first), 0o666))
		for j := 1; j < 1000; j++ {
			w.must(os.Link(first, w.path(fmt.Sprint("data/", i, "/", j)))) // much quicker than a new file
		}
	}
	output, err := w.shell(`set -e; ulimit -n 64
		packer create -j 200 out/a.vfs data; packer create -j 200 out/a.fores data
		packer extract -j 200 out/a.vfs back '/1*/1*'; packer diff -j 200 data out/a.fores`).CombinedOutput()
	if err != nil || bytes.Count(output, []byte("100000 files")) != 2 {
		t.Errorf("%v: %s", err, output)
	}
}

func TestMorePacksThanDescriptors(t *testing.T) {
	w := newWorkspace(t)
	manifest := "defaults: {format: fores}\npacks:\n"
	for i := range 200 {
		manifest += fmt.Sprintf("  P%d: {dir: data}\n", i)
	}
	w.must(os.WriteFile(w.path("pak.yaml"), []byte(manifest+"index: [P0, P199]"), 0o666))
	w.must(os.WriteFile(w.path("data/same"), fixture.Prose(1, 1000), 0o666))
	output, err := w.shell(`set -e; ulimit -n 64; packer build -o built; packer verify built/*
		packer report built --since built -o report.html; packer publish built -o site --product game >/dev/null; packer update game site`).CombinedOutput()
	if err != nil || bytes.Count(output, []byte(".fores: added")) != 200 {
		t.Errorf("%v: %s", err, output)
	}
}

func TestClosedPipeIsQuiet(t *testing.T) {
	w := newWorkspace(t)
	w.sparseFile("data/a", 8<<20)
	if output, err := w.shell("packer create a.vfs data 2>/dev/null; packer cat a.vfs a | head -c 1").CombinedOutput(); err != nil || len(output) != 1 {
		t.Errorf("%v: %q", err, output)
	}
}

// onTerminal starts a line with a terminal for its standard error.
func (w workspace) onTerminal(line string) (*exec.Cmd, *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	w.must(err)
	w.Cleanup(func() { _ = screen.Close() })
	fd := int(screen.Fd())
	w.must(errors.Join(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80})))
	peer, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.TIOCGPTPEER, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC)
	if errno != 0 {
		w.Fatal(errno)
	}
	terminal := os.NewFile(peer, "terminal")
	defer terminal.Close()
	cmd := w.shell("export TERM=xterm; " + line)
	cmd.Stderr = terminal
	w.must(cmd.Start())
	return cmd, screen
}

func TestTerminalGetsABarAndColour(t *testing.T) {
	w := newWorkspace(t)
	for noColor, wantColour := range map[string]bool{"": true, "1": false} {
		cmd, screen := w.onTerminal("NO_COLOR=" + noColor + " packer list absent")
		shown, _ := io.ReadAll(screen) // ends in an error when the process does
		if _ = cmd.Wait(); !bytes.Contains(shown, []byte("error:")) || bytes.Contains(shown, []byte("\x1b[")) != wantColour {
			t.Errorf("NO_COLOR=%s: %q", noColor, shown)
		}
	}

	w.sparseFile("data/huge", 1<<40)
	cmd, screen := w.onTerminal("exec packer create -j 1 out/a.fores data")
	shown, _ := io.ReadAll(io.LimitReader(screen, 160))
	w.must(cmd.Process.Signal(syscall.SIGTERM))
	if _ = cmd.Wait(); !bytes.Contains(shown, []byte("a.fores [")) || !bytes.Contains(shown, []byte("/ 1.0 TiB")) {
		t.Errorf("no bar in %q", shown)
	}
}

func TestDownloadGetsABar(t *testing.T) {
	w := newWorkspace(t)
	w.must(os.WriteFile(w.path("data/noise"), fixture.Noise(1, 1<<20), 0o666))
	w.must(w.shell("packer create built/a.zip data && packer publish built -o site --product game").Run())
	seen := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if info, err := os.Stat(w.path("site" + request.URL.Path)); err == nil && info.Size() > 1<<20 {
			<-seen
		}
		http.FileServer(http.Dir(w.path("site"))).ServeHTTP(reply, request)
	}))
	defer server.Close()
	cmd, screen := w.onTerminal("exec packer update game " + server.URL)
	shown, _ := io.ReadAll(io.LimitReader(screen, 160))
	close(seen)
	rest, _ := io.ReadAll(screen)
	if err := cmd.Wait(); err != nil || !bytes.Contains(shown, []byte("game [")) || !bytes.Contains(shown, []byte("/ 1.0 MiB")) {
		t.Errorf("%v, or no bar in %q and %q", err, shown, rest)
	}
}
