package resolve

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/replay"
)

// A cache remembers the skill that last served each intent, and results that a caller may reuse.
type cache struct{ home *home.Home }

// cacheLifetime is how long an intent keeps its skill, and the oldest that a reused result can be.
const cacheLifetime = 24 * time.Hour

type cached[T any] struct {
	At    time.Time `json:"at"`
	Value T         `json:"value"`
}

func (c cache) path(key ...string) string {
	return c.home.Path("cache", home.FileName(key...))
}

func readCache[T any](c cache, path string, maxAge time.Duration) (hit cached[T], ok bool) {
	err := home.ReadJSON(path, &hit)
	return hit, err == nil && c.home.Within(hit.At, min(maxAge, cacheLifetime))
}

// writeCache ignores a failure, since the next call works without the cache.
func writeCache[T any](c cache, path string, value T) {
	_ = c.home.Locked("cache", func() error {
		c.prune()
		return home.ReplaceUnsynced(path, cached[T]{c.home.Now(), value})
	})
}

// prune removes what has expired, at most once an hour.
func (c cache) prune() {
	marker := c.path("pruned")
	if _, lately := readCache[bool](c, marker, time.Hour); lately {
		return
	}
	files, _ := os.ReadDir(filepath.Dir(marker))
	for _, file := range files {
		if info, err := file.Info(); err == nil && c.home.Now().Sub(info.ModTime()) > cacheLifetime {
			_ = os.Remove(filepath.Join(filepath.Dir(marker), file.Name()))
		}
	}
	_ = home.ReplaceUnsynced(marker, cached[bool]{At: c.home.Now()})
}

func (c cache) intentPath(text, url string) string {
	return c.path("intent", fit.Host(url), fit.Wording(text))
}

// resultPath is empty for a run whose result is never reused: it writes, moves a file, or may differ by who is
// signed in.
func (c cache) resultPath(entry library.Entry, call replay.Call) string {
	if entry.WritesWith(call.Inputs) || entry.Skill.NeedsLogin() || entry.Skill.MovesFiles() || call.DryRun {
		return ""
	}
	call.Confirm = false
	asked, _ := json.Marshal(call) // Strings always encode.
	return c.path("result", entry.Digest(), string(asked))
}
