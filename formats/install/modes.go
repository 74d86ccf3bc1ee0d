package install

import (
	"io/fs"
	"os"
)

// mendModes sets the executable bits of the files that had the right bytes already.
func (s *survey) mendModes() {
	for _, w := range s.wants {
		if info := s.found[w.Name].info; s.release.hasModes() && info != nil && info.Mode()&0o100 != 0 != w.Executable {
			_ = os.Chmod(s.u.Join(w.Name), withExecutable(info.Mode(), w.Executable)) // Windows, FAT and some shares have no such bits
		}
	}
}

func withExecutable(mode fs.FileMode, isExecutable bool) fs.FileMode {
	if isExecutable {
		return mode.Perm() | mode&0o444>>2
	}
	return mode.Perm() &^ 0o111
}
