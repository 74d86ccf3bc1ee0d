package disk

import (
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func syncFileSystem(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Syncfs(int(file.Fd()))
}

// FirstInUse returns one of the files that another program has open or mapped and
// for which matters holds, or "". It cannot see the programs of other users.
func FirstInUse(paths []string, matters func(path string) bool) string {
	byInode := map[uint64][]string{}
	for _, path := range paths {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil {
			byInode[stat.Ino] = append(byInode[stat.Ino], path)
		}
	}
	if len(byInode) == 0 {
		return ""
	}
	self, _ := os.Readlink("/proc/self")
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, process := range processes {
		if filepath.Base(process) == self {
			continue
		}
		for inode, held := range heldBy(process) {
			for _, path := range byInode[inode] {
				if SameFile(path, held) && matters(path) {
					return path
				}
			}
		}
	}
	return ""
}

// heldBy yields the inode of each file that a process holds, and a path that leads
// to it. A process may end or refuse us at any time, and then holds nothing.
func heldBy(process string) iter.Seq2[uint64, string] {
	return func(yield func(uint64, string) bool) {
		descriptors, _ := os.ReadDir(process + "/fd")
		for _, descriptor := range descriptors {
			path := process + "/fd/" + descriptor.Name()
			// Asking for no fresh attributes keeps a dead network share from stopping us.
			var stat unix.Statx_t
			if unix.Statx(unix.AT_FDCWD, path, unix.AT_STATX_DONT_SYNC, unix.STATX_INO, &stat) == nil && !yield(stat.Ino, path) {
				return
			}
		}
		maps, _ := os.ReadFile(process + "/maps")
		for line := range strings.Lines(string(maps)) {
			// A line ends with the inode and the path, which is the first to have a slash.
			if before, path, isFile := strings.Cut(strings.TrimSuffix(line, "\n"), "/"); isFile {
				before = strings.TrimSpace(before)
				inode, _ := strconv.ParseUint(before[strings.LastIndexByte(before, ' ')+1:], 10, 64)
				if !yield(inode, process+"/root/"+path) {
					return
				}
			}
		}
	}
}
