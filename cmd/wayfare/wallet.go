package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/proofs"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// walletCommands manage the wallet.
type walletCommands struct {
	term    *terminal
	purse   *purse.Purse
	fees    *purse.Fees
	proofs  proofs.Checker
	connect connector
}

type receiptList struct {
	Receipts []wallet.Receipt `json:"receipts"`
}

func (g walletCommands) walletCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "wallet",
		Short:   "Show the wallet's USDC, and what the market holds for it",
		Example: "  wayfare wallet create\n  wayfare wallet top-up 0.50\n  wayfare wallet",
		Args:    cobra.NoArgs,
		RunE:    g.connect.withWallet(g.showWallet),
	}
	var limit int
	receipts := &cobra.Command{
		Use: "receipts", Short: "List the latest payments", Args: cobra.NoArgs,
		Example: "  wayfare wallet receipts --limit 10",
		RunE: g.connect.withWallet(func(ctx context.Context, market api.Client, _ []string) error {
			return g.listReceipts(ctx, market, limit)
		}),
	}
	receipts.Flags().IntVar(&limit, "limit", 50, "how many to list")
	cmd.AddCommand(g.walletSetupCommands()...)
	cmd.AddCommand(g.walletFeeCommands()...)
	cmd.AddCommand(g.verifyCommand())
	cmd.AddCommand(receipts, marketCommands{g.term, g.connect}.keysCommand(),
		g.topUpCommand(), g.withdrawCommand(),
		&cobra.Command{
			Use: "resume RECEIPT", Short: "Show an unfinished payment to its seller again, to learn how it ended",
			Example: "  wayfare wallet resume 3f9c0a6d1b7e42c58d03e6f1a9b2c4d7",
			Args:    cobra.ExactArgs(1), RunE: g.connect.withWallet(g.resumePayment),
		})
	return cmd
}

type walletStatus struct {
	Address string `json:"address"`
	Network string `json:"network"`
	// USDC is what the wallet holds on the chain.
	USDC usdc.Amount `json:"usdc"`
	Caps wallet.Caps `json:"caps"`
	// Owed is the site fees that are still to be paid.
	Owed purse.OwedFees `json:"owed_fees"`
	// Account is absent when there is no market, or it does not answer while a fee is owed.
	Account *api.Account `json:"account,omitempty"`
	// Charges and Payout are absent when the market cannot give them.
	Charges *api.Charges     `json:"charges,omitempty"`
	Payout  *api.PayoutTerms `json:"payout_terms,omitempty"`
}

func (g walletCommands) showWallet(ctx context.Context, market api.Client, _ []string) error {
	settings, err := g.purse.Settings()
	if err != nil {
		return err
	}
	status := walletStatus{Address: market.Wallet.Address(), Network: settings.Network, Caps: settings.Caps}
	if status.USDC, err = market.Wallet.Funds(ctx); err != nil {
		return fmt.Errorf("read the funds of %s: %w", status.Address, err)
	}
	rows := []string{
		"Address\t" + status.Address,
		fmt.Sprintf("On %s\t%s", status.Network, status.USDC),
		fmt.Sprintf("Caps\t%s a call, %s a day", status.Caps.PerCall, status.Caps.Daily),
	}
	if status.Owed, err = g.fees.Owed(); err != nil {
		return err
	}
	if len(status.Owed) > 0 {
		rows = append(rows, fmt.Sprintf("Site fees owed\t%s; see `wayfare wallet pay-fees`", status.Owed.Total()))
	}
	if market.URL != "" {
		account, err := market.Account(ctx)
		if err != nil && len(status.Owed) > 0 {
			// A market that is down is the usual cause of a debt, and must not hide it.
			g.term.progress("wayfare: ask the market about %s: %v", status.Address, err)
			return g.term.print(status, table(rows))
		}
		if err != nil {
			return fmt.Errorf("ask the market about %s: %w", status.Address, err)
		}
		status.Account = &account
		rows = append(rows, "Balance\t"+account.Balance.String(),
			fmt.Sprintf("Earnings\t%s, and %s still held", account.EarningsDue, account.EarningsHeld))
		if account.Escrow+account.Stake > 0 {
			rows = append(rows, fmt.Sprintf("Set aside\t%s for bounties, and %s staked", account.Escrow, account.Stake))
		}
		if account.Undelivered > 0 {
			rows = append(rows, fmt.Sprintf("Not collected\t%s; see `wayfare wallet receipts`", account.Undelivered))
		}
		if charges, err := api.GetCharges(ctx, market); err == nil {
			status.Charges = &charges
			rows = append(rows, fmt.Sprintf("Network charge\t%s for each top-up, or payment by transfer", charges.Payment))
		}
		if terms, err := api.QuotePayout(ctx, market, 0); err == nil {
			status.Payout = &terms
			rows = append(rows, "Withdrawing costs\t"+describeCharges(terms), "Next payout\t"+describeNextPayout(terms))
		}
		for _, p := range account.Payouts[:min(len(account.Payouts), 5)] {
			rows = append(rows, fmt.Sprintf("Payout\t%s %s %s%s", p.Amount-p.Charges, p.State, p.Transaction, p.Reason))
		}
	}
	return g.term.print(status, table(rows))
}

func (g walletCommands) listReceipts(ctx context.Context, market api.Client, limit int) error {
	receipts, err := market.Wallet.Receipts(ctx, limit)
	if err != nil {
		return err
	}
	rows := []string{"RECEIPT\tTIME\tAMOUNT\tMEANS\tSTATE\tFOR\tTRANSACTION"}
	for _, r := range receipts {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t%s", r.ID, r.At.Local().Format(time.DateTime), r.Amount,
			r.Means, r.State, r.URL, r.Transaction))
	}
	return g.term.print(receiptList{receipts}, table(rows))
}

func (g walletCommands) resumePayment(ctx context.Context, market api.Client, args []string) error {
	response, err := market.Wallet.Resume(ctx, args[0])
	if err != nil {
		return err
	}
	if response.Status == 0 {
		return fmt.Errorf("no payment %q is waiting to be shown again", args[0])
	}
	return g.term.print(response.Receipt,
		fmt.Sprintf("The payment of %s is %s.", response.Receipt.Amount, response.Receipt.State))
}
