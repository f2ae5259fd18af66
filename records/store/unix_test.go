//go:build unix

package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

const (
	childFlag = "-as-child"
	nobody    = 65534
)

var children = map[string]func(path string) error{
	"write": func(path string) error {
		s, err := Open(path)
		for n := 0; n < 15 && err == nil; n++ {
			err = capture(s, "shared", fmt.Sprint(os.Getpid(), n))
		}
		if s != nil {
			err = errors.Join(err, s.Close())
		}
		return err
	},
	"read": func(path string) error {
		s, err := Open(path)
		if err != nil {
			return err
		}
		return errors.Join(s.Read(func(tx *Tx) error { tx.Verify(""); return nil }), s.Close())
	},
	"outgrow": func(path string) error {
		must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
		return capture(got(Open(path)), "docs", strings.Repeat("Long. ", 1<<18))
	},
}

// A child runs as the owner of the database's folder, because root may write to any file.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != childFlag {
		m.Run()
		return
	}
	if folder, err := os.Stat(filepath.Dir(os.Args[3])); err == nil {
		must(syscall.Setuid(int(folder.Sys().(*syscall.Stat_t).Uid)))
	}
	if err := children[os.Args[2]](os.Args[3]); err != nil {
		fmt.Print(err)
	}
}

func runChild(part, path string) error {
	output, err := exec.Command(got(os.Executable()), childFlag, part, path).Output()
	if len(output) > 0 {
		return errors.New(string(output))
	}
	return err
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	touched := filepath.Join(t.TempDir(), "touched.db")
	must(os.WriteFile(touched, nil, 0o666))
	for _, path := range []string{newPath(t), touched} {
		s := opened(t, path)
		must(errors.Join(capture(s, "docs", "First."), s.Backup(t.Context(), path+"-copy")))
		for _, suffix := range []string{"", "-wal", "-shm", "-copy"} {
			if mode := got(os.Stat(path + suffix)).Mode(); mode != 0o600 {
				t.Errorf("%s has the mode %s", path+suffix, mode)
			}
		}
	}
}

func TestEightProcessesCreateAndWriteAtOnce(t *testing.T) {
	path := newPath(t)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if err := runChild("write", path); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	wantIntact(t, opened(t, path), 8*15)
}

func TestAWriteThatTheSystemCutsShortLosesNothing(t *testing.T) {
	path := filled(newPath(t))
	wantError(t, runChild("outgrow", path), "full")
	wantIntact(t, opened(t, path), 3)
}

func TestAReadOnlyFileIsNotDamaged(t *testing.T) {
	for _, folderMode := range []os.FileMode{0o700, 0o500} {
		// The parent of t.TempDir is closed to other users.
		folder := got(os.MkdirTemp("", "mcpadmit-test-"))
		t.Cleanup(func() { _ = os.RemoveAll(folder) })
		path := filled(filepath.Join(folder, "mcpadmit.db"))
		if os.Getuid() == 0 {
			must(errors.Join(os.Chown(folder, nobody, nobody), os.Chown(path, nobody, nobody)))
		}
		before := got(os.ReadFile(path))
		must(errors.Join(os.Chmod(path, 0o400), os.Chmod(folder, folderMode)))
		err := runChild("write", path)
		must(errors.Join(os.Chmod(path, 0o600), os.Chmod(folder, 0o700)))
		if wantError(t, err, "read-only"); !bytes.Equal(before, got(os.ReadFile(path))) {
			t.Error("the file changed")
		}
		if err := runChild("write", path); err != nil {
			t.Errorf("once it may be written again: %v", err)
		}
	}
}

func TestAReadOnlyFileOfVersion1IsReadAsItIs(t *testing.T) {
	folder := got(os.MkdirTemp("", "mcpadmit-test-"))
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	path := filepath.Join(folder, "mcpadmit.db")
	must(os.WriteFile(path, got(os.ReadFile("../../testdata/v1/mcpadmit.db")), 0o400))
	if os.Getuid() == 0 {
		must(errors.Join(os.Chown(folder, nobody, nobody), os.Chown(path, nobody, nobody)))
	}
	if err := runChild("read", path); err != nil {
		t.Error(err)
	}
}
