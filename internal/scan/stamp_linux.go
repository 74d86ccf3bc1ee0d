package scan

import (
	"io/fs"
	"syscall"
)

func changeTimeAndID(_ string, info fs.FileInfo) (int64, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano(), stat.Ino
}
