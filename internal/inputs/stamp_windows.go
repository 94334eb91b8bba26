package inputs

import (
	"path"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// stamper reads the stamps of files. It opens each, because a directory's listing has outdated
// times for a file with several names, or one that is still open.
type stamper struct {
	root string
	// keepsChangeTime is known for the volumes seen so far, by serial number.
	keepsChangeTime map[uint32]bool
}

// basicInfo is FILE_BASIC_INFO, which x/sys does not declare.
type basicInfo struct {
	_, _, _, changed windows.Filetime
	_                uint64
}

// of returns the zero stamp if the file cannot be reached.
func (s *stamper) of(name string) stamp {
	flags := uint32(windows.FILE_FLAG_BACKUP_SEMANTICS) // or a directory would not open
	if path.Base(name) != "." {
		flags |= windows.FILE_FLAG_OPEN_REPARSE_POINT
	}
	location, err := windows.UTF16PtrFromString(filepath.Join(s.root, name))
	if err != nil {
		return stamp{}
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(location, windows.FILE_READ_ATTRIBUTES, shareAll, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return stamp{}
	}
	defer windows.CloseHandle(handle)
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(handle, &info) != nil {
		return stamp{}
	}
	found := stamp{
		size: int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow), modified: info.LastWriteTime.Nanoseconds(),
		inode: int64(info.FileIndexHigh)<<32 | int64(info.FileIndexLow),
	}
	if s.hasChangeTimes(handle, info.VolumeSerialNumber) {
		found.changed = changeTime(handle)
	}
	return found
}

// hasChangeTimes is false for FAT and for most shared folders, whose files are then read in every scan.
func (s *stamper) hasChangeTimes(handle windows.Handle, volume uint32) bool {
	if s.keepsChangeTime == nil {
		s.keepsChangeTime = map[uint32]bool{}
	}
	if _, known := s.keepsChangeTime[volume]; !known {
		var name [windows.MAX_PATH + 1]uint16
		_ = windows.GetVolumeInformationByHandle(handle, nil, 0, nil, nil, nil, &name[0], uint32(len(name))) // the name then stays empty
		system := windows.UTF16ToString(name[:])
		s.keepsChangeTime[volume] = system == "NTFS" || system == "ReFS"
	}
	return s.keepsChangeTime[volume]
}

// changeTime returns 0 if it is unknown.
func changeTime(handle windows.Handle) int64 {
	var info basicInfo
	err := windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	if err != nil || info.changed == (windows.Filetime{}) {
		return 0
	}
	return info.changed.Nanoseconds()
}

func (*stamper) close() {}
