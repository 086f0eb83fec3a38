package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/costs"
)

func auditCommand(a *app) *cobra.Command {
	var identity string
	var signer signerFlags
	cmd := a.withBackends(&cobra.Command{
		Use:   "audit",
		Short: "Check the book against itself and the chain; exit 1 if anything is off",
		Args:  cobra.NoArgs,
	}, func(ctx context.Context, market backends, _ []string) error {
		if err := required("rpc-url", market.RPCURL); err != nil {
			return err
		}
		if identity != "" {
			var err error
			if market.Signer, err = custody.ParseIdentity(identity); err != nil {
				return fmt.Errorf("--signer-identity is wrong: %w", err)
			}
		}
		if signer.url != "" {
			var err error
			if market.SignerClient, err = signer.readClient(); err != nil {
				return err
			}
		}
		network, err := dialNetwork(ctx, market)
		if err != nil {
			return err
		}
		report, err := audit.Run(ctx, market.DB, network, market.Signer, market.SignerClient)
		if err != nil {
			return err
		}
		if err := a.printAudit(report); err != nil || report.OK {
			return err
		}
		return errReported
	})
	cmd.Flags().StringVar(&identity, "signer-identity", "", "the signer's public `identity`; without it, the database is believed")
	signer.addClientFlags(cmd.Flags(), "the signer's `URL`, to ask it for the log's last head")
	return cmd
}

func (a *app) printAudit(r audit.Report) error {
	if a.json {
		return a.printJSON(r)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "Treasury on the chain\t%s\n", r.ChainTreasury)
	if len(r.Addresses) > 1 {
		for _, a := range r.Addresses {
			_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", a.Role, a.Amount, a.Address)
		}
	}
	_, _ = fmt.Fprintf(table, "In flight\t%s\nTreasury in the book\t%s\n", r.InFlight, r.LedgerTreasury)
	for _, owner := range r.Owners {
		_, _ = fmt.Fprintf(table, "  %s\t%s\n", owner.Account, owner.Amount)
	}
	_, _ = fmt.Fprintf(table, "Log\t%d leaves signed, %d restarts\n", r.LogSize, r.LogRestarts)
	_, _ = fmt.Fprintf(table, "Network fees\t%d lamports\n\n", r.NetworkFeeLamports)
	printMargins(table, r.Margins)
	for _, warning := range r.Warnings {
		_, _ = fmt.Fprintln(table, "Warning:", warning)
	}
	for _, finding := range r.Findings {
		_, _ = fmt.Fprintln(table, "OFF:", finding)
	}
	if r.OK {
		_, _ = fmt.Fprintln(table, "The book and the chain agree.")
	}
	return table.Flush()
}

func printMargins(table io.Writer, margins costs.Margins) {
	if len(margins) == 0 {
		return
	}
	_, _ = fmt.Fprintln(table, "Flow\tTransactions\tRevenue\tNetwork cost\tMargin")
	for _, m := range margins {
		_, _ = fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", m.Flow, m.Transactions, m.Revenue, m.Cost, m.Margin)
	}
	total := margins.Total()
	_, _ = fmt.Fprintf(table, "All flows\t\t%s\t%s\t%s\n", total.Revenue, total.Cost, total.Margin)
	if total.Unpriced > 0 {
		_, _ = fmt.Fprintf(table, "The cost is an estimate for %d of them, since no gas price had been set.\n", total.Unpriced)
	}
	_, _ = fmt.Fprintln(table)
}
