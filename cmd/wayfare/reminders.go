package main

import (
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// slowCommands can wait long on a site, a market or the chain.
var slowCommands = []string{
	"wayfare resolve", "wayfare discover", "wayfare run", "wayfare learn", "wayfare doctor", "wayfare install", "wayfare publish",
	"wayfare site verify", "wayfare wallet top-up", "wayfare wallet resume", "wayfare wallet pay-fees",
	"wayfare bounty post", "wayfare bounty accept", "wayfare bounty reject", "wayfare bounty deliver", "wayfare validator stake",
}

const firstReminder, laterReminders = 3 * time.Second, 10 * time.Second

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// addReminders keeps a slow command from looking like a hang to a person at a terminal.
func (t *terminal) addReminders(cmd *cobra.Command) {
	if !slices.Contains(slowCommands, cmd.CommandPath()) {
		return
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if t.watched {
			defer t.remind(time.After)()
		}
		return run(cmd, args)
	}
}

func (t *terminal) remind(after func(time.Duration) <-chan time.Time) (stop func()) {
	done := make(chan struct{})
	var reminding sync.WaitGroup
	reminding.Go(func() {
		for waited, wait := firstReminder, firstReminder; ; waited, wait = waited+laterReminders, laterReminders {
			select {
			case <-done:
				return
			case <-after(wait):
				if !t.asking.Load() {
					t.progress("Still working after %s. Ctrl-C stops.", waited)
				}
			}
		}
	})
	return func() {
		close(done)
		reminding.Wait()
	}
}
