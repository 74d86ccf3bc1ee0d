package scan

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

func changeTimeAndID(path string, info fs.FileInfo) (int64, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	if !isTrusted(uint64(stat.Dev), func() bool { return keepsChangeTimes(path) }) {
		return 0, stat.Ino
	}
	return stat.Ctimespec.Nano(), stat.Ino
}

func keepsChangeTimes(path string) bool {
	var system unix.Statfs_t
	err := unix.Statfs(path, &system)
	name := unix.ByteSliceToString(system.Fstypename[:])
	return err == nil && (name == "apfs" || name == "hfs")
}
