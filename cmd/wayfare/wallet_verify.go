package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/proofs"
	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g walletCommands) verifyCommand() *cobra.Command {
	var options proofs.Options
	var signer string
	cmd := &cobra.Command{
		Use: "verify", Short: "Check the wallet's entries and balances against the market's signed log",
		Long: "Check the wallet's entries, balances and receipts against the market's signed log, and that the log has only\n" +
			"grown since the last check. It exits with 1 if that fails, or if the log has stood still for an hour.",
		Example: "  wayfare wallet verify", Args: cobra.NoArgs,
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) (err error) {
			if signer != "" {
				if options.Signer, err = custody.ParseIdentity(signer); err != nil {
					return usageError{err}
				}
			}
			outcome, err := g.proofs.Check(ctx, market, options)
			if err != nil {
				return err
			}
			if err := g.term.print(outcome, describeProofs(outcome)); err != nil || outcome.Status == proofs.Verified {
				return err
			}
			return exitCode(exitFailed)
		}),
	}
	cmd.Flags().StringVar(&signer, "signer", "", "the `identity` that must have signed the log, if you have it from elsewhere")
	cmd.Flags().BoolVar(&options.StartOver, "start-over", false,
		"accept the log as it is now, under the pinned signer, and keep what was seen before as evidence")
	return cmd
}

func describeProofs(o proofs.Outcome) string {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, plain(fmt.Sprintf(format, args...))) }
	if o.Status == proofs.Failed {
		for _, failure := range o.Failures {
			say("FAILED: %s.", failure)
		}
	} else {
		lines = append(lines, table(provenRows(o)))
		for _, dispute := range o.Disputes {
			say("Accepted: %s.", dispute)
		}
	}
	if o.Report != nil {
		for _, restart := range o.Restarts {
			say("The operator restarted the log on %s, giving up a head of %d leaves: %s",
				restart.At.Local().Format(time.DateTime), restart.Size, restart.Reason)
		}
		if o.PaidOut > 0 {
			say("Payouts took %s, with their charges. The log does not show where they went: unless the wallet got them "+
				"on the chain, ask the operator.", o.PaidOut)
		}
		if len(o.Taken) > 0 {
			say("Network charges, purchases by transfer, refunds, bounties and slashes took, by kind of entry: %s.",
				describeAmounts(o.Taken))
		}
		if o.Unreceipted > 0 {
			say("Purchases of %s have no receipt here. Unless you made them with an API key, in the console or from "+
				"another home, ask the operator.", o.Unreceipted)
		}
	}
	if o.Evidence != "" {
		say("The evidence is in %s.", o.Evidence)
	}
	switch {
	case o.Status == proofs.Failed:
		say("Once the operator has explained this, `wayfare wallet verify --start-over` accepts the log as it is.")
	case o.Status == proofs.Stalled:
		say("STALLED: the log stands still, as %s. Nothing newer is proven.", o.Stalled)
	case o.Entries == 0:
		say("The log has no entry of this wallet yet.")
	default:
		say("The market's account of this wallet agrees with its signed log.")
	}
	return strings.Join(lines, "\n")
}

func provenRows(o proofs.Outcome) []string {
	signer, log := o.Signer, "has no head yet"
	if o.Pinned {
		signer += ", pinned now"
	}
	if !o.SignedAt.IsZero() {
		log = fmt.Sprintf("%d leaves, signed %s", o.Size, o.SignedAt.Local().Format(time.DateTime))
	}
	rows := []string{
		"Signer\t" + signer, "Log\t" + log,
		fmt.Sprintf("Entries proven\t%d, with %d new", o.Entries, o.New),
		"Balances proven\t" + describeAmounts(o.Balances),
		fmt.Sprintf("Receipts found\t%d", o.Receipts),
	}
	if o.Pending > 0 {
		rows = append(rows, fmt.Sprintf("Too new to be logged\t%d (%s)", o.Pending, describeAmounts(o.PendingChanges)))
	}
	return rows
}

func describeAmounts(amounts proof.Amounts) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		parts = append(parts, plain(name)+" "+amounts[name].String())
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
