// Package agent is what an agent's machine does: it keeps installed skills and
// logins, learns, runs and resolves.
//
// Everything in its home folder is private to the user and safe with several processes
// at once. All but the running total of savings is written atomically.
package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// An Agent is one home folder. It is safe for concurrent use.
type Agent struct {
	home string
	// market is empty if there is none.
	market string
	now    func() time.Time
	// These are how long a run waits for a market's terms, and for its fee to be paid.
	termsTimeout, feeTimeout time.Duration
	collector                collector
	pages                    pageSessions
	// workshop is nil in a user's own agent.
	workshop *workshop

	skills     decodedFiles[installed]
	vaults     decodedFiles[vaultContents]
	knownTerms decodedFiles[knownTerms]
	memory     vaultMemory
}

// Open returns the agent that lives in home, and creates the folder if needed.
func Open(home string) (*Agent, error) {
	if home == "" {
		return nil, errors.New("open agent: no home folder was given")
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, fmt.Errorf("open agent: %w", err)
	}
	if err := checkVersion(filepath.Join(home, "version")); err != nil {
		return nil, fmt.Errorf("open agent in %s: %w", home, err)
	}
	return &Agent{home: home, now: time.Now, termsTimeout: 2 * time.Second, feeTimeout: 5 * time.Second, collector: collector{wake: make(chan struct{}, 1)}}, nil
}

// homeVersion names the layout and the formats of a home's files.
const homeVersion = 1

func checkVersion(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return writePrivate(path, fmt.Appendln(nil, homeVersion))
	}
	if found := string(bytes.TrimSpace(text)); err == nil && found != strconv.Itoa(homeVersion) {
		return fmt.Errorf("its files are of version %.20q, and this program reads version %d: upgrade Wayfare", found, homeVersion)
	}
	return err
}
