package disk

import (
	"errors"
	"math"

	"golang.org/x/sys/windows"
)

func syncFileSystem(string) error { return errors.ErrUnsupported }

func free(path string) (int64, error) {
	wide, err := widePath(path)
	if err != nil {
		return 0, err
	}
	var available uint64
	err = windows.GetDiskFreeSpaceEx(wide, &available, nil, nil)
	return int64(min(available, math.MaxInt64)), err
}

// IsFull reports whether err is for want of room.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// FirstInUse returns one of the files that a program has open and for which matters holds, or "".
func FirstInUse(paths []string, matters func(path string) bool) string {
	openAlone := func(path string) error {
		wide, err := widePath(path)
		if err != nil {
			return err
		}
		handle, err := windows.CreateFile(wide, windows.GENERIC_READ, 0, nil, windows.OPEN_EXISTING, 0, 0)
		if err == nil {
			err = windows.CloseHandle(handle)
		}
		return err
	}
	for _, path := range paths {
		if errors.Is(openAlone(path), windows.ERROR_SHARING_VIOLATION) && matters(path) && isHeld(whileHeld(func() error { return openAlone(path) })) {
			return path
		}
	}
	return ""
}
