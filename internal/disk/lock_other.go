//go:build !unix && !windows

package disk

import (
	"errors"
	"os"
)

// A web build has no folder to lock, and must still compile.

func lockDir(string) (dirLock, error) { return nil, errors.ErrUnsupported }
func lockFile(*os.File) (File, error) { return nil, errors.ErrUnsupported }
func rename(string, string) error     { return errors.ErrUnsupported }
func syncPath(string) error           { return errors.ErrUnsupported }
