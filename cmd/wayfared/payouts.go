package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/approvals"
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
		a.loggedCommand("take-revenue NAME DOLLARS WALLET", "Open an order to pay the operator; the same NAME pays only once",
			a.takeRevenue),
		a.loggedCommand("assign SIGNATURE WALLET|sender|revenue",
			"Move a deposit from suspense to a wallet's balance, or to revenue; a large one takes an order", a.assignDeposit),
		a.loggedCommand("write-off SIGNATURE", "Open an order to book a loss as the market's own", a.writeOff),
		a.loggedCommand("book-loss SIGNATURE", "Charge a loss to the wallets that received it, if their funds cover it",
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
	// A script that runs again finds its payout.
	taken, err := payouts(market).Payout(ctx, approvals.RevenuePayout(args[0]))
	if err == nil && taken.Wallet == wallet.String() && taken.Amount == amount {
		return a.print(taken.Payout, fmt.Sprintf("Payout %s of %s is %s.", taken.ID, taken.Amount, taken.State))
	}
	service, err := openApprovals(ctx, market)
	if err != nil {
		return err
	}
	order, err := service.Open(ctx, &orders.TakeRevenue{Network: service.Network, Name: args[0], Amount: amount, To: wallet}, by)
	if err != nil {
		return err
	}
	return a.printOpened(order)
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
	service, err := openApprovals(ctx, market)
	if err != nil {
		return err
	}
	owner := args[1]
	if owner == "sender" {
		if owner, err = senderOf(ctx, market, args[0]); err != nil {
			return err
		}
	}
	order, err := service.Assign(ctx, chain.TxID(args[0]), owner, by)
	if err != nil {
		return err
	}
	if order != nil {
		return a.printOpened(*order)
	}
	return a.listStrays(ctx, market, nil)
}

// senderOf returns the wallet that made a deposit in payment of a quote.
func senderOf(ctx context.Context, market backends, signature string) (string, error) {
	id, err := chain.ParseTxID(signature)
	if err != nil {
		return "", err
	}
	network, err := dialNetwork(ctx, market)
	if err != nil {
		return "", err
	}
	deposit, err := network.Transaction(ctx, id, chain.Finalized)
	if err != nil {
		return "", err
	}
	balance, err := payout.SenderAccount(deposit)
	sender, _ := accounts.WalletOf(balance)
	return sender.String(), err
}

func (a *app) bookLoss(ctx context.Context, market backends, args []string, by adminlog.By) error {
	id, err := chain.ParseTxID(args[0])
	if err != nil {
		return err
	}
	service, err := payoutsWithChain(ctx, market)
	if err != nil {
		return err
	}
	if err := service.BookLoss(ctx, id, by); err != nil {
		return err
	}
	return a.listStrays(ctx, market, nil)
}

func (a *app) writeOff(ctx context.Context, market backends, args []string, by adminlog.By) error {
	service, err := openApprovals(ctx, market)
	if err != nil {
		return err
	}
	order, err := service.WriteOff(ctx, chain.TxID(args[0]), by)
	if err != nil {
		return err
	}
	return a.printOpened(order)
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
