package scan

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// changeTimeAndID opens the file, as Go's listing of a folder leaves both out.
func changeTimeAndID(path string, _ fs.FileInfo) (int64, uint64) {
	file, err := os.Open(path)
	if err != nil {
		return 0, 0
	}
	defer file.Close()
	handle := windows.Handle(file.Fd())
	var basic struct { // FILE_BASIC_INFO
		created, accessed, written, changed int64
		attributes, _                       uint32
	}
	var identity windows.ByHandleFileInformation
	if windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) != nil ||
		windows.GetFileInformationByHandle(handle, &identity) != nil || basic.changed == 0 { // FAT has none
		return 0, 0
	}
	changed := windows.Filetime{LowDateTime: uint32(basic.changed), HighDateTime: uint32(basic.changed >> 32)}
	return changed.Nanoseconds(), uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow)
}
