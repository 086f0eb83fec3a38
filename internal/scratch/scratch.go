// Package scratch makes private temporary folders. One whose owner died without
// removing it is removed when the next of its kind is made.
package scratch

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A Folder is locked for as long as its owner lives.
type Folder struct {
	Dir  string
	lock *flock.Flock
}

// New makes a folder whose name starts with kind.
func New(kind string) (*Folder, error) { return NewIn("", kind) }

// NewIn is New in a parent of the caller's choice. An empty one is the system's temporary folder.
func NewIn(parent, kind string) (*Folder, error) {
	parent = cmp.Or(parent, os.TempDir())
	sweep(parent, kind)
	dir, err := os.MkdirTemp(parent, kind+"-")
	if err != nil {
		return nil, err
	}
	f := at(dir)
	if err := f.lock.Lock(); err != nil {
		f.Remove()
		return nil, err
	}
	return f, nil
}

func at(dir string) *Folder {
	return &Folder{Dir: dir, lock: flock.New(filepath.Join(dir, "wayfare.lock"))}
}

// Path names something in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// Remove deletes the folder and all that it holds.
func (f *Folder) Remove() {
	_ = f.lock.Close()
	_ = os.RemoveAll(f.Dir) // The caller is done with it either way.
}

func sweep(parent, kind string) {
	dirs, _ := filepath.Glob(filepath.Join(parent, kind+"-*"))
	for _, dir := range dirs {
		f := at(dir)
		// A young folder may have an owner who is about to lock it.
		if info, err := os.Stat(f.lock.Path()); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if locked, _ := f.lock.TryLock(); locked {
			f.Remove()
		}
	}
}
