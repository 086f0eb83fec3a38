package main

import (
	"context"
	"fmt"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/internal/market/payout"
	"github.com/wayfare-market/wayfare/internal/sandbox"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

type payoutsState struct {
	Frozen bool `json:"frozen"`
}

func payoutsCommand(a *app) *cobra.Command {
	// These commands only write rows, which the running market acts on, so they need no key.
	desk := func(book sandbox.Backends) payout.Desk { return payout.Desk{DB: book.DB, Now: time.Now} }
	cmd := &cobra.Command{Use: "payouts", Short: "Freeze and resume payouts, and take revenue"}
	cmd.AddCommand(
		a.withBook(&cobra.Command{Use: "freeze REASON", Short: "Sign no more payouts", Args: cobra.ExactArgs(1)},
			func(ctx context.Context, book sandbox.Backends, args []string) error {
				if err := desk(book).Freeze(ctx, args[0]); err != nil {
					return err
				}
				return a.print(payoutsState{Frozen: true}, "Payouts are frozen. A batch that was already signed may still land.")
			}),
		a.withBook(&cobra.Command{Use: "resume", Short: "Let payouts go out again", Args: cobra.NoArgs},
			func(ctx context.Context, book sandbox.Backends, _ []string) error {
				if err := desk(book).Resume(ctx); err != nil {
					return err
				}
				return a.print(payoutsState{}, "Payouts go out again.")
			}),
		a.withBook(&cobra.Command{
			Use: "take-revenue NAME DOLLARS WALLET", Short: "Pay revenue to the operator; the same NAME pays only once", Args: cobra.ExactArgs(3),
			Example: "  wayfared payouts take-revenue 2027-01 250 $OPERATOR_WALLET",
		}, func(ctx context.Context, book sandbox.Backends, args []string) error {
			amount, err := usdc.Parse(args[1])
			if err != nil {
				return err
			}
			wallet, err := sol.PublicKeyFromBase58(args[2])
			if err != nil || !wallet.IsOnCurve() {
				return fmt.Errorf("%q is not a wallet's address", args[2])
			}
			taken, err := desk(book).TakeRevenue(ctx, args[0], wallet, amount)
			if err != nil {
				return err
			}
			return a.print(taken, fmt.Sprintf("Payout %s of %s is %s.", taken.ID, taken.Amount, taken.State))
		}),
	)
	return cmd
}
