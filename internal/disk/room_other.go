//go:build !linux && !darwin && !freebsd && !windows

package disk

import "errors"

func free(string) (int64, error) { return 0, errors.ErrUnsupported }

// IsFull reports whether err is known to be for want of room.
func IsFull(error) bool { return false }
