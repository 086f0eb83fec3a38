package main

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/internal/netguard"
)

// A doctor checks each part of the agent.
type doctor struct {
	term    *terminal
	home    *home.Home
	library *library.Library
	vault   *vault.Vault
	purse   *purse.Purse
	network netguard.Network
	// hostProblems says why a host would refuse the tools of a server.
	hostProblems func(serverName, site string) ([]string, error)
}

// checkTimeout allows for a browser's first start on a busy machine.
const checkTimeout = 30 * time.Second

// The states of a finding. Only a broken part fails the command.
const (
	working = "ok"
	unused  = "unused"
	broken  = "failed"
)

type finding struct {
	Check  string `json:"check"`
	State  string `json:"state"`
	Detail string `json:"detail"`
	// Fix says how to repair a broken part, or how to start using an unused one.
	Fix string `json:"fix,omitempty"`
}

type doctorReport struct {
	Healthy bool      `json:"healthy"`
	Checks  []finding `json:"checks"`
}

func (g doctor) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check what Wayfare needs on this machine, and say how to mend it",
		Long: `Check what Wayfare needs on this machine, and say how to mend it.

It checks the home, browser, vault, wallet, market, disk, proxy, hosts, imports
and your own Chrome, and pays nothing. A part that you do not use is no failure.`,
		Example: "  wayfare doctor\n  wayfare doctor --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), checkTimeout)
			defer cancel()
			checks := g.checks()
			report := doctorReport{Checks: make([]finding, len(checks))}
			var checking sync.WaitGroup
			for i, c := range checks {
				checking.Go(func() {
					report.Checks[i] = c.run(ctx)
					report.Checks[i].Check = c.name
				})
			}
			checking.Wait()
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			report.Healthy = !slices.ContainsFunc(report.Checks, func(f finding) bool { return f.State == broken })
			if err := g.term.print(report, report.String()); err != nil || report.Healthy {
				return err
			}
			return exitCode(exitFailed)
		},
	}
}

func (r doctorReport) String() string {
	rows := []string{"CHECK\tSTATE\tDETAIL"}
	for _, f := range r.Checks {
		rows = append(rows, strings.Join([]string{f.Check, f.State, plain(f.Detail)}, "\t"))
		if f.Fix != "" {
			rows = append(rows, "\t\t"+plain(f.Fix))
		}
	}
	return table(rows)
}
