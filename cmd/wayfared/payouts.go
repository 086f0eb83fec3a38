package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

type payoutsState struct {
	Frozen bool `json:"frozen"`
}

// payouts sends nothing, and leaves that to the running market, so these commands need no key.
func payouts(market backends) *payout.Service {
	return &payout.Service{DB: market.DB, Now: time.Now}
}

// payoutsWithChain is payouts for the commands that read the chain too.
func payoutsWithChain(ctx context.Context, market backends) (*payout.Service, error) {
	network, err := dialNetwork(ctx, market)
	return &payout.Service{DB: market.DB, Chain: network, Now: time.Now}, err
}

// dialNetwork returns the chain at the book's RPC URL, if that is the network which the book is kept for.
func dialNetwork(ctx context.Context, market backends) (*solana.Chain, error) {
	id, err := payout.NetworkID(ctx, market.DB)
	if err != nil {
		return nil, err
	}
	return solana.Dial(ctx, market.RPCURL, id)
}

func payoutsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "payouts", Short: "Freeze, resume and retry payouts, take revenue, and resolve stray transfers"}
	cmd.AddCommand(
		a.withBackends(&cobra.Command{Use: "strays",
			Short: "List the losses that are not booked and the deposits in suspense", Args: cobra.NoArgs}, a.listStrays),
		a.loggedCommand("freeze", "Sign no more payouts", a.freezePayouts),
		a.loggedCommand("resume", "Let payouts go out again", a.resumePayouts),
		a.loggedCommand("retry ID", "Send now a payout that is waiting after a failure", a.retryPayout),
		a.loggedCommand("take-revenue NAME DOLLARS WALLET", "Pay revenue to the operator; the same NAME pays only once",
			a.takeRevenue),
		a.loggedCommand("assign SIGNATURE WALLET|sender|revenue",
			"Move a deposit from suspense to a wallet's balance, or to revenue", a.assignDeposit),
		a.loggedCommand("book-loss SIGNATURE", "Charge a loss to the wallets that received it, and the rest to revenue",
			a.bookLoss),
		a.loggedCommand("rescan SLOT", "Have reconciliation read the treasury's history again from a slot", a.rescan),
	)
	return cmd
}

func (a *app) freezePayouts(ctx context.Context, market backends, _ []string, by adminlog.By) error {
	if err := payouts(market).Freeze(ctx, by); err != nil {
		return err
	}
	return a.print(payoutsState{Frozen: true}, "Payouts are frozen. A batch that was already signed may still land.")
}

func (a *app) resumePayouts(ctx context.Context, market backends, _ []string, by adminlog.By) error {
	if err := payouts(market).Resume(ctx, "", by); err != nil {
		return err
	}
	return a.print(payoutsState{}, "Payouts go out again.")
}

func (a *app) retryPayout(ctx context.Context, market backends, args []string, by adminlog.By) error {
	if err := payouts(market).Retry(ctx, args[0], by); err != nil {
		return err
	}
	retried, err := payouts(market).Payout(ctx, args[0])
	if err != nil {
		return err
	}
	return a.print(retried.Payout, fmt.Sprintf("Payout %s is due now.", retried.ID))
}

func (a *app) takeRevenue(ctx context.Context, market backends, args []string, by adminlog.By) error {
	amount, err := usdc.Parse(args[1])
	if err != nil {
		return err
	}
	wallet, err := accounts.ParseWallet(args[2])
	if err != nil {
		return err
	}
	taken, err := payouts(market).TakeRevenue(ctx, args[0], wallet, amount, by)
	if err != nil {
		return err
	}
	return a.print(taken, fmt.Sprintf("Payout %s of %s is %s.", taken.ID, taken.Amount, taken.State))
}

type strayList struct {
	Strays []payout.Stray `json:"strays"`
	// Full means that others may be waiting behind these.
	Full bool `json:"full"`
}

func (a *app) listStrays(ctx context.Context, market backends, _ []string) error {
	strays, err := payouts(market).Strays(ctx)
	if err != nil {
		return err
	}
	list := strayList{strays, len(strays) == payout.MaxStrays}
	text := fmt.Sprintf("Stray transfers waiting: %d", len(strays))
	if list.Full {
		text += " or more"
	}
	for _, stray := range strays {
		text += fmt.Sprintf("\n%s  %s", stray.Transaction, stray.Amount)
	}
	return a.print(list, text)
}

func (a *app) assignDeposit(ctx context.Context, market backends, args []string, by adminlog.By) error {
	if args[1] == "sender" {
		return a.resolveStray(ctx, market, args[0], by, (*payout.Service).AssignToSender)
	}
	to, err := payout.DepositAccount(args[1])
	if err != nil {
		return err
	}
	if err := payouts(market).AssignDeposit(ctx, args[0], to, by); err != nil {
		return err
	}
	return a.listStrays(ctx, market, nil)
}

func (a *app) bookLoss(ctx context.Context, market backends, args []string, by adminlog.By) error {
	return a.resolveStray(ctx, market, args[0], by, (*payout.Service).BookLoss)
}

// A strayAction resolves a stray transfer by what the chain shows of its transaction.
type strayAction func(*payout.Service, context.Context, chain.TxID, adminlog.By) error

func (a *app) resolveStray(ctx context.Context, market backends, signature string, by adminlog.By, act strayAction) error {
	id, err := chain.ParseTxID(signature)
	if err != nil {
		return err
	}
	service, err := payoutsWithChain(ctx, market)
	if err != nil {
		return err
	}
	if err := act(service, ctx, id, by); err != nil {
		return err
	}
	return a.listStrays(ctx, market, nil)
}

func (a *app) rescan(ctx context.Context, market backends, args []string, by adminlog.By) error {
	slot, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil || slot < 0 {
		return fmt.Errorf("%q is not a slot", args[0])
	}
	service, err := payoutsWithChain(ctx, market)
	if err != nil {
		return err
	}
	if err := service.Rescan(ctx, slot, by); err != nil {
		return err
	}
	return a.print(struct {
		FromSlot int64 `json:"from_slot"`
	}{slot}, fmt.Sprintf("The next reconciliation starts no later than slot %d.", slot))
}
