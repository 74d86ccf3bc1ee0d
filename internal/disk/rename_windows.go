package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sys/windows"
)

func isHeld(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

// whileHeld tries again for a few seconds, since virus scanners and indexers open each new file for a moment.
func whileHeld(try func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 10*time.Millisecond, 500*time.Millisecond
	_, err := backoff.Retry(context.Background(), func() (struct{}, error) {
		err := try()
		if err != nil && !isHeld(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(4*time.Second))
	return err
}

// rename differs from [os.Rename] in waiting for the disk, and in replacing a running program.
func rename(from, to string) error {
	err := whileHeld(func() error {
		err := move(from, to)
		if !isHeld(err) || !Exists(to) {
			return err
		}
		// A running program cannot be replaced, but it can be moved out of the way.
		aside := filepath.Join(filepath.Dir(from), TempName())
		if move(to, aside) != nil {
			return err
		}
		if err := move(from, to); err != nil {
			return errors.Join(err, move(aside, to))
		}
		_ = os.Remove(aside) // or a later run does, when the program has ended
		return nil
	})
	if isHeld(err) {
		err = fmt.Errorf("%w; %w", err, ErrInUse)
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

func move(from, to string) error {
	wideFrom, fromErr := widePath(from)
	wideTo, toErr := widePath(to)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	return windows.MoveFileEx(wideFrom, wideTo, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
}

// widePath returns a path in the form that has no limit of 260 characters.
func widePath(path string) (*uint16, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if share, isShare := strings.CutPrefix(path, `\\`); !isShare {
		path = `\\?\` + path
	} else if !strings.HasPrefix(share, `?\`) {
		path = `\\?\UNC\` + share
	}
	return windows.UTF16PtrFromString(path)
}
