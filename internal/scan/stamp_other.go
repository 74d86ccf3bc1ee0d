//go:build !linux && !darwin && !windows

package scan

import "io/fs"

func changeTimeAndID(string, fs.FileInfo) (int64, uint64) { return 0, 0 }
