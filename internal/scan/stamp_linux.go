package scan

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func changeTimeAndID(path string, info fs.FileInfo) (int64, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	if !isTrusted(stat.Dev, func() bool { return keepsChangeTimes(path) }) {
		return 0, stat.Ino
	}
	return stat.Ctim.Nano(), stat.Ino
}

// keepsChangeTimes names the file systems that are known to. FAT and exFAT have no
// such time, those of FUSE and networks may make it up or cache it, and tmpfs
// does not move it for every write through a memory map.
func keepsChangeTimes(path string) bool {
	const zfsMagic = 0x2fc12fc1
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

// FindMapped returns the files in the shared memory maps of all processes that
// this one may look at.
func FindMapped() Mapped {
	mapped := Mapped{}
	lists, _ := filepath.Glob("/proc/[0-9]*/maps") // the pattern is valid
	for _, list := range lists {
		text, _ := os.ReadFile(list) // the process has ended, or is another user's
		for line := range strings.Lines(string(text)) {
			// The fields are the addresses, permissions such as "rw-s", offset, device and inode.
			if _, rest, _ := strings.Cut(line, " "); len(rest) > 3 && rest[3] == 's' {
				inode, _ := strconv.ParseUint(strings.Fields(rest)[3], 10, 64)
				mapped[inode] = true
			}
		}
	}
	return mapped
}
