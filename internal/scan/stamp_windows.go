package scan

import (
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
)

// changeTimeAndID opens the file, as Go's listing of a folder leaves both out. It
// shares the file with no writer, and so fails while a program has it open or mapped
// for writing. Windows may not move the times until that program is done.
func changeTimeAndID(path string, _ fs.FileInfo) (int64, uint64) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, 0
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return 0, 0
	}
	defer windows.CloseHandle(handle)
	var basic struct { // FILE_BASIC_INFO
		created, accessed, written, changed int64
		attributes, _                       uint32
	}
	var identity windows.ByHandleFileInformation
	if windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) != nil ||
		windows.GetFileInformationByHandle(handle, &identity) != nil || basic.changed == 0 ||
		!isTrusted(uint64(identity.VolumeSerialNumber), func() bool { return keepsChangeTimes(handle) }) {
		return 0, 0
	}
	changed := windows.Filetime{LowDateTime: uint32(basic.changed), HighDateTime: uint32(basic.changed >> 32)}
	return changed.Nanoseconds(), uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow)
}

func keepsChangeTimes(file windows.Handle) bool {
	var system [windows.MAX_PATH + 1]uint16
	err := windows.GetVolumeInformationByHandle(file, nil, 0, nil, nil, nil, &system[0], uint32(len(system)))
	name := windows.UTF16ToString(system[:])
	return err == nil && (name == "NTFS" || name == "ReFS")
}
