package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func signerCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "signer", Short: "Set up and run the process that holds the treasury's key"}
	cmd.AddCommand(signerInitCommand(a), signerServeCommand(a), signerStatusCommand(a), signerAddKeyCommand(a),
		signerSetAdminsCommand(a))
	return cmd
}

// onSignerFolder gives cmd the flag that names a signer's folder, and runs it on that.
func onSignerFolder(cmd *cobra.Command, run func(context.Context, signerd.Folder) error) *cobra.Command {
	dir := cmd.Flags().String("dir", "", "the signer's `folder`")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *dir == "" {
			return errors.New("--dir is required")
		}
		err := run(cmd.Context(), signerd.Folder(*dir))
		if errors.Is(err, signerd.ErrNoSigner) {
			return fmt.Errorf("%w: make one with `wayfared signer init`", err)
		}
		return err
	}
	return cmd
}

type signerStatus struct {
	Identity  custody.Identity  `json:"identity"`
	Running   bool              `json:"running"`
	Statement custody.Statement `json:"statement"`
	// Allowances are by network.
	Allowances map[string]custody.Allowance `json:"allowances"`
	// SpareKeys were added, and no treasury uses them yet.
	SpareKeys []chain.Address `json:"spare_keys"`
}

func signerStatusCommand(a *app) *cobra.Command {
	return onSignerFolder(&cobra.Command{
		Use:   "status",
		Short: "Show the signer's identity, addresses, admins and limits, and what is left of the day's",
	}, func(ctx context.Context, folder signerd.Folder) error {
		status, err := readSignerStatus(ctx, folder)
		if err != nil {
			return err
		}
		return a.print(status, status.String())
	})
}

func readSignerStatus(ctx context.Context, folder signerd.Folder) (signerStatus, error) {
	state, err := folder.State()
	if err != nil {
		return signerStatus{}, err
	}
	identity, noIdentity := folder.Identity()
	held, noKeys := folder.Keys().Addresses()
	if err := errors.Join(noIdentity, noKeys); err != nil {
		return signerStatus{}, err
	}
	status := signerStatus{
		Identity: identity, Statement: state.Statement, Allowances: map[string]custody.Allowance{}, SpareKeys: held,
	}
	running, notRunning := client.FromFolder(string(folder))
	for network, treasury := range state.Statement.Treasuries {
		status.SpareKeys = slices.DeleteFunc(status.SpareKeys, func(key chain.Address) bool {
			return slices.Contains(treasury.HotAddresses(), key)
		})
		// A running signer first asks the chain what can never land, and so may have more left than its file says.
		if notRunning == nil {
			status.Allowances[network], notRunning = running.Allowance(ctx, network)
		}
		if status.Running = notRunning == nil; !status.Running {
			if status.Allowances[network], err = state.Allowance(network, time.Now()); err != nil {
				return signerStatus{}, err
			}
		}
	}
	return status, nil
}

func (s signerStatus) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(label, format string, args ...any) {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", label, fmt.Sprintf(format, args...))
	}
	rows := func(label string, addresses []chain.Address) {
		for _, address := range addresses {
			row(label, "%s", address)
		}
	}
	row("Identity", "%s", s.Identity)
	row("Running", "%s", map[bool]string{true: "yes", false: "no"}[s.Running])
	row("Market", "%s", s.Statement.Market)
	row("Statement", "%d", s.Statement.Serial)
	rows("Admin", s.Statement.Admins)
	row("Delay with one admin", "%s", s.Statement.Delay())
	for network, treasury := range s.Statement.Treasuries {
		row("Network", "%s", network)
		row("  Takes payments", "%s", treasury.Address)
		rows("  Retired", treasury.Retired)
		if treasury.Cold.IsZero() {
			row("  Cold", "none, so nothing is swept")
		} else {
			row("  Cold", "%s, for what is above %s", treasury.Cold, treasury.HotLimit)
		}
		rows("  Formerly cold", treasury.FormerCold)
		row("  One payout", "at most %s", treasury.Limits.PerPayout)
		row("  Payouts in 24 hours", "at most %s, of which %s is left", treasury.Limits.PerDay, s.Allowances[network].Left)
		row("  Refunds and assignments", "at most %s in 24 hours with no order", treasury.Limits.Large)
	}
	rows("Spare key", s.SpareKeys)
	_ = table.Flush() // A strings.Builder takes every write.
	return strings.TrimSpace(text.String())
}
