package confine

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// HoldMountPoint makes or shares an empty folder for Policy.ScratchAt. Removing the folder would undo
// every sandbox's mount on it, so each holds a shared lock, and the last to release it removes it.
func HoldMountPoint(path string) (release func(), held bool) {
	for range 3 {
		made := os.Mkdir(path, 0o700) == nil
		folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		if made {
			_ = folder.Chmod(0o755) // Other users' sandboxes share it.
		}
		// Its last holder may have removed it since it was opened.
		if unix.Flock(int(folder.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil && isAt(folder, path) {
			return func() {
				if unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
					_ = unix.Rmdir(path)
				}
				_ = folder.Close()
			}, true
		}
		_ = folder.Close()
		time.Sleep(10 * time.Millisecond)
	}
	return nil, false
}

func isAt(folder *os.File, path string) bool {
	opened, err := folder.Stat()
	named, _ := os.Lstat(path)
	return err == nil && os.SameFile(opened, named)
}
