package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/replay"
)

// cacheLifetime is how long an intent keeps its skill, and the oldest that a reused result can be.
const cacheLifetime = 24 * time.Hour

type cached[T any] struct {
	At    time.Time `json:"at"`
	Value T         `json:"value"`
}

func (a *Agent) cachePath(key ...string) string {
	return filepath.Join(a.home, "cache", fileName(key...))
}

func readCache[T any](a *Agent, path string, maxAge time.Duration) (c cached[T], ok bool) {
	err := readJSON(path, &c)
	return c, err == nil && a.within(c.At, min(maxAge, cacheLifetime))
}

// writeCache reports no failure, since the next call can do without.
func writeCache[T any](a *Agent, path string, value T) {
	_ = a.locked("cache", func() error {
		a.pruneCache()
		return replaceUnsynced(path, cached[T]{a.now(), value})
	})
}

// pruneCache removes what has expired, at most once an hour.
func (a *Agent) pruneCache() {
	marker := a.cachePath("pruned")
	if _, lately := readCache[bool](a, marker, time.Hour); lately {
		return
	}
	files, _ := os.ReadDir(filepath.Dir(marker))
	for _, file := range files {
		if info, err := file.Info(); err == nil && a.now().Sub(info.ModTime()) > cacheLifetime {
			_ = os.Remove(filepath.Join(filepath.Dir(marker), file.Name()))
		}
	}
	_ = replaceUnsynced(marker, cached[bool]{At: a.now()})
}

func (a *Agent) intentPath(text, url string) string {
	return a.cachePath("intent", fit.Host(url), fit.Wording(text))
}

// resultPath is empty for a run whose result is never reused: it writes, or may differ by who is signed in.
func (a *Agent) resultPath(entry installed, call replay.Call) string {
	if entry.writesWith(call.Inputs) || entry.Skill.NeedsLogin() || call.DryRun {
		return ""
	}
	call.Confirm = false
	asked, _ := json.Marshal(call) // Strings always encode.
	return a.cachePath("result", entry.digest(), string(asked))
}
