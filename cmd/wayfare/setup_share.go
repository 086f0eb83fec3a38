package main

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
)

const shareQuestion = `With a market and a wallet, Wayfare can publish the skills that it learns, and you earn when they sell.
Only reads of public sites that need no login are shared, and never your inputs.
Share them? [y/N] `

func (g setupCommands) sharing() (bool, error) {
	if err := g.prepare(); err != nil {
		return false, err
	}
	settings, err := g.home.Settings()
	return settings.Share, err
}

func (t *terminal) askToShare(ctx context.Context) (*bool, error) {
	_, _ = fmt.Fprint(t.stderr, shareQuestion)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(t.stdin).ReadString('\n') // No answer is no.
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		return new(answer == "y" || answer == "yes"), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (g setupCommands) saveSharing(share bool) error {
	_, err := g.home.ChangeSettings(func(s *home.Settings) error { s.Share = share; return nil })
	return err
}
