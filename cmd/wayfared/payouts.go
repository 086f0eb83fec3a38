package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/internal/market/audit"
	"github.com/wayfare-market/wayfare/internal/market/payout"
	"github.com/wayfare-market/wayfare/internal/sandbox"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

type payoutsState struct {
	Frozen bool `json:"frozen"`
}

// desk only writes rows, which the running market acts on, so these commands need no key.
func desk(book sandbox.Backends) payout.Desk { return payout.Desk{DB: book.DB, Now: time.Now} }

func payoutsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "payouts", Short: "Freeze and resume payouts, take revenue, and resolve stray transfers"}
	for _, c := range []struct {
		use, short string
		run        func(context.Context, sandbox.Backends, []string) error
	}{
		{"freeze REASON", "Sign no more payouts", a.freezePayouts},
		{"resume", "Let payouts go out again", a.resumePayouts},
		{"take-revenue NAME DOLLARS WALLET", "Pay revenue to the operator; the same NAME pays only once", a.takeRevenue},
		{"strays", "List the deposits in suspense and the losses that are not booked", a.listStrays},
		{"assign SIGNATURE WALLET|revenue", "Move a deposit from suspense to a wallet's balance, or to revenue", a.assignDeposit},
		{"book-loss SIGNATURE", "Charge a loss to the wallets that received it, and the rest to revenue", a.bookLoss},
	} {
		cmd.AddCommand(a.withBook(&cobra.Command{Use: c.use, Short: c.short, Args: cobra.ExactArgs(strings.Count(c.use, " "))}, c.run))
	}
	return cmd
}

func (a *app) freezePayouts(ctx context.Context, book sandbox.Backends, args []string) error {
	if err := desk(book).Freeze(ctx, args[0]); err != nil {
		return err
	}
	return a.print(payoutsState{Frozen: true}, "Payouts are frozen. A batch that was already signed may still land.")
}

func (a *app) resumePayouts(ctx context.Context, book sandbox.Backends, _ []string) error {
	if err := desk(book).Resume(ctx); err != nil {
		return err
	}
	return a.print(payoutsState{}, "Payouts go out again.")
}

func (a *app) takeRevenue(ctx context.Context, book sandbox.Backends, args []string) error {
	amount, err := usdc.Parse(args[1])
	if err != nil {
		return err
	}
	wallet, err := parseWallet(args[2])
	if err != nil {
		return err
	}
	taken, err := desk(book).TakeRevenue(ctx, args[0], wallet, amount)
	if err != nil {
		return err
	}
	return a.print(taken, fmt.Sprintf("Payout %s of %s is %s.", taken.ID, taken.Amount, taken.State))
}

func (a *app) listStrays(ctx context.Context, book sandbox.Backends, _ []string) error {
	strays, err := desk(book).Strays(ctx)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Stray transfers waiting: %d", len(strays))
	for _, stray := range strays {
		text += fmt.Sprintf("\n%s  %s", stray.Signature, stray.Amount)
	}
	return a.print(strays, text)
}

func (a *app) assignDeposit(ctx context.Context, book sandbox.Backends, args []string) error {
	to := accounts.Drawings
	if args[1] != "revenue" {
		wallet, err := parseWallet(args[1])
		if err != nil {
			return err
		}
		to = accounts.Balance.Of(wallet)
	}
	if err := desk(book).AssignDeposit(ctx, args[0], to); err != nil {
		return err
	}
	return a.listStrays(ctx, book, nil)
}

func (a *app) bookLoss(ctx context.Context, book sandbox.Backends, args []string) error {
	signature, err := sol.SignatureFromBase58(args[0])
	if err != nil {
		return fmt.Errorf("%q is not a transaction's signature", args[0])
	}
	chain, err := audit.ChainOf(ctx, book.DB, book.RPCURL)
	if err != nil {
		return err
	}
	if err := desk(book).BookLoss(ctx, chain, signature); err != nil {
		return err
	}
	return a.listStrays(ctx, book, nil)
}

// parseWallet refuses an address that has no key, such as a token account's: money sent there is lost.
func parseWallet(address string) (sol.PublicKey, error) {
	wallet, err := sol.PublicKeyFromBase58(address)
	if err != nil || !wallet.IsOnCurve() {
		return wallet, fmt.Errorf("%q is not a wallet's address", address)
	}
	return wallet, nil
}
