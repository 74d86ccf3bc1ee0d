//go:build !linux && !windows

package disk

import "errors"

func syncFileSystem(string) error { return errors.ErrUnsupported }

// FirstInUse returns "", since this system cannot tell who has a file open.
func FirstInUse([]string, func(path string) bool) string { return "" }
