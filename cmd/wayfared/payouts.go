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
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/sandbox"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

type payoutsState struct {
	Frozen bool `json:"frozen"`
}

// desk sends nothing, and leaves that to the running market, so these commands need no key.
func desk(book sandbox.Backends) payout.Desk { return payout.Desk{DB: book.DB, Now: time.Now} }

func payoutsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "payouts", Short: "Freeze, resume and retry payouts, take revenue, and resolve stray transfers"}
	cmd.AddCommand(
		a.withBook(&cobra.Command{Use: "strays", Short: "List the losses that are not booked and the deposits in suspense", Args: cobra.NoArgs}, a.listStrays),
		a.onRecord("freeze", "Sign no more payouts", a.freezePayouts),
		a.onRecord("resume", "Let payouts go out again", a.resumePayouts),
		a.onRecord("retry ID", "Send now a payout that is waiting after a failure", a.retryPayout),
		a.onRecord("take-revenue NAME DOLLARS WALLET", "Pay revenue to the operator; the same NAME pays only once", a.takeRevenue),
		a.onRecord("assign SIGNATURE WALLET|sender|revenue", "Move a deposit from suspense to a wallet's balance, or to revenue", a.assignDeposit),
		a.onRecord("book-loss SIGNATURE", "Charge a loss to the wallets that received it, and the rest to revenue", a.bookLoss),
		a.onRecord("rescan SLOT", "Have reconciliation read the treasury's history again from a slot", a.rescan),
	)
	return cmd
}

func (a *app) freezePayouts(ctx context.Context, book sandbox.Backends, _ []string, by adminlog.By) error {
	if err := desk(book).Freeze(ctx, by); err != nil {
		return err
	}
	return a.print(payoutsState{Frozen: true}, "Payouts are frozen. A batch that was already signed may still land.")
}

func (a *app) resumePayouts(ctx context.Context, book sandbox.Backends, _ []string, by adminlog.By) error {
	if err := desk(book).Resume(ctx, "", by); err != nil {
		return err
	}
	return a.print(payoutsState{}, "Payouts go out again.")
}

func (a *app) retryPayout(ctx context.Context, book sandbox.Backends, args []string, by adminlog.By) error {
	if err := desk(book).Retry(ctx, args[0], by); err != nil {
		return err
	}
	retried, err := desk(book).Payout(ctx, args[0])
	if err != nil {
		return err
	}
	return a.print(retried.Payout, fmt.Sprintf("Payout %s is due now.", retried.ID))
}

func (a *app) takeRevenue(ctx context.Context, book sandbox.Backends, args []string, by adminlog.By) error {
	amount, err := usdc.Parse(args[1])
	if err != nil {
		return err
	}
	wallet, err := accounts.ParseWallet(args[2])
	if err != nil {
		return err
	}
	taken, err := desk(book).TakeRevenue(ctx, args[0], wallet, amount, by)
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

func (a *app) listStrays(ctx context.Context, book sandbox.Backends, _ []string) error {
	strays, err := desk(book).Strays(ctx)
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

func (a *app) assignDeposit(ctx context.Context, book sandbox.Backends, args []string, by adminlog.By) error {
	to, err := payout.DepositAccount(args[1])
	if args[1] == "sender" {
		var landed chain.Transaction
		if landed, err = finalTransaction(ctx, book, args[0]); err == nil {
			to, err = payout.SenderAccount(landed)
		}
	}
	if err != nil {
		return err
	}
	if err := desk(book).AssignDeposit(ctx, args[0], to, by); err != nil {
		return err
	}
	return a.listStrays(ctx, book, nil)
}

func (a *app) bookLoss(ctx context.Context, book sandbox.Backends, args []string, by adminlog.By) error {
	signature, node, err := locate(ctx, book, args[0])
	if err != nil {
		return err
	}
	if err := desk(book).BookLoss(ctx, node, signature, by); err != nil {
		return err
	}
	return a.listStrays(ctx, book, nil)
}

func (a *app) rescan(ctx context.Context, book sandbox.Backends, args []string, by adminlog.By) error {
	slot, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil || slot < 0 {
		return fmt.Errorf("%q is not a slot", args[0])
	}
	node, err := audit.ChainOf(ctx, book.DB, book.RPCURL)
	if err != nil {
		return err
	}
	if err := desk(book).Rescan(ctx, node, slot, by); err != nil {
		return err
	}
	return a.print(struct {
		FromSlot int64 `json:"from_slot"`
	}{slot}, fmt.Sprintf("The next reconciliation starts no later than slot %d.", slot))
}

func locate(ctx context.Context, book sandbox.Backends, text string) (chain.TxID, *solana.Chain, error) {
	signature, err := chain.ParseTxID(text)
	if err != nil {
		return signature, nil, fmt.Errorf("%q is not a transaction's signature", text)
	}
	node, err := audit.ChainOf(ctx, book.DB, book.RPCURL)
	return signature, node, err
}

func finalTransaction(ctx context.Context, book sandbox.Backends, text string) (chain.Transaction, error) {
	signature, node, err := locate(ctx, book, text)
	if err != nil {
		return chain.Transaction{}, err
	}
	return node.Transaction(ctx, signature, chain.Finalized)
}
