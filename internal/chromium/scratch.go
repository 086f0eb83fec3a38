package chromium

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The name is short because the browser binds a Unix socket below it.
const scratchPattern = "wfb-*"

// A scratch folder holds everything temporary of one browser, and is locked while that runs.
type scratch struct {
	dir  string
	lock *flock.Flock
}

func newScratch() (*scratch, error) {
	sweep()
	dir, err := os.MkdirTemp("", scratchPattern)
	if err != nil {
		return nil, err
	}
	s := scratchAt(dir)
	if err := s.lock.Lock(); err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func scratchAt(dir string) *scratch {
	return &scratch{dir: dir, lock: flock.New(filepath.Join(dir, "wayfare.lock"))}
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scratch) remove() {
	_ = s.lock.Close()
	_ = os.RemoveAll(s.dir) // What resists is swept by a later launch.
}

// sweep removes the folders whose owners died with nobody to clean up, as in a power cut.
func sweep() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPattern))
	for _, dir := range dirs {
		s := scratchAt(dir)
		// A young folder may belong to a launch that is about to lock it.
		if info, err := os.Stat(s.lock.Path()); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if locked, _ := s.lock.TryLock(); locked {
			s.remove()
		}
	}
}
