package main

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/hosts"
)

const shareQuestion = `With a market and a wallet, Wayfare can publish the skills that it learns, and you earn when they sell.
Only reads of public sites that need no login are shared, and never your inputs.
Share them? [y/N] `

func (a *app) sharing() (bool, error) {
	ag, err := a.agent()
	if err != nil {
		return false, err
	}
	settings, err := ag.Settings()
	return settings.Share, err
}

func (a *app) askToShare(ctx context.Context) (*bool, error) {
	_, _ = fmt.Fprint(a.stderr, shareQuestion)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // No answer is no.
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		return new(answer == "y" || answer == "yes"), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// setSharing keeps the journal's note for as long as sharing may be on through setup.
func (a *app) setSharing(journal *hosts.Journal, was, share, dryRun bool) error {
	if share && !was {
		if err := journal.NoteSharing(true); err != nil {
			return err
		}
	}
	if share != was && !dryRun {
		ag, err := a.agent()
		if err != nil {
			return err
		}
		if _, err := ag.ChangeSettings(func(s *agent.Settings) error { s.Share = share; return nil }); err != nil {
			return err
		}
	}
	if !share && journal.TurnedSharingOn() {
		return journal.NoteSharing(false)
	}
	return nil
}
