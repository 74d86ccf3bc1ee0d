package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rules-pak/rules_pak/internal/fnv"
	"golang.org/x/sys/windows"
)

// A mutex belongs to a thread, and lets that thread take it again. So a
// goroutine with a thread of its own holds it.
type mutex struct{ release, released chan struct{} }

func lockDir(path string) (dirLock, error) {
	canonical, err := finalPath(path)
	if err != nil {
		return nil, err
	}
	m, taken := mutex{make(chan struct{}), make(chan struct{})}, make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(m.released)
		handle, err := take(mutexName(canonical))
		if taken <- err; err == nil {
			<-m.release
			_ = windows.ReleaseMutex(handle)
			_ = windows.CloseHandle(handle)
		}
	}()
	return m, <-taken
}

// finalPath resolves links, junctions, short names and mapped drives, as C++'s
// canonical does for the engine. [filepath.EvalSymlinks] leaves junctions and
// drives alone.
func finalPath(path string) (string, error) {
	folder, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	buf := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(folder.Fd()), &buf[0], uint32(len(buf)), 0); err != nil {
		return "", &os.PathError{Op: "resolve", Path: path, Err: err}
	}
	final := strings.TrimPrefix(windows.UTF16ToString(buf), `\\?\`)
	if share, isShare := strings.CutPrefix(final, `UNC\`); isShare {
		return `\\` + share, nil
	}
	return final, nil
}

func mutexName(canonical string) string {
	return fmt.Sprintf(`Global\FOnlineResourceWrite_%016x`, fnv.Sum([]byte(strings.ToLower(filepath.ToSlash(canonical)))))
}

func take(name string) (windows.Handle, error) {
	handle, err := windows.CreateMutex(nil, false, windows.StringToUTF16Ptr(name))
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return 0, ErrBusy // it exists, and another user made it
	}
	if handle == 0 { // an existing mutex gives a handle and an error
		return 0, os.NewSyscallError("CreateMutex", err)
	}
	event, err := windows.WaitForSingleObject(handle, 0)
	if event == windows.WAIT_OBJECT_0 || event == windows.WAIT_ABANDONED { // its holder died
		return handle, nil
	}
	_ = windows.CloseHandle(handle)
	if err != nil {
		return 0, os.NewSyscallError("WaitForSingleObject", err)
	}
	return 0, ErrBusy
}

// Sync does nothing: the renames are written through instead.
func (mutex) Sync() error { return nil }

func (m mutex) Close() error {
	close(m.release)
	<-m.released
	return nil
}

// lockFile takes no lock: one on a file would keep readers out too.
func lockFile(file *os.File) (File, error) { return file, nil }

// syncPath passes over a folder, since the renames in it are written through.
func syncPath(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return err
	}
	var file *os.File
	err := whileHeld(func() (err error) {
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return err
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
