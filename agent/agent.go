// Package agent is what an agent's machine does: it keeps installed skills and
// logins, learns, runs and resolves.
//
// Everything in its home folder is private to the user and safe with several processes
// at once. All but the running total of savings is written atomically.
package agent

import (
	"errors"
	"fmt"
	"os"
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
	a := &Agent{home: home, now: time.Now, termsTimeout: 2 * time.Second, feeTimeout: 5 * time.Second, collector: collector{wake: make(chan struct{}, 1)}}
	if err := a.upgradeHome(); err != nil {
		return nil, fmt.Errorf("open agent in %s: %w", home, err)
	}
	return a, nil
}
