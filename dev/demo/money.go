package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

const payoutTimeout = 2 * time.Minute

func (d *demo) followMoney(ctx context.Context) error {
	earned, err := d.showSplit(ctx)
	if err != nil {
		return err
	}
	if err := d.awaitPayout(ctx, earned); err != nil {
		return err
	}
	var audit struct {
		OK     bool        `json:"ok"`
		Ledger usdc.Amount `json:"ledger_treasury"`
		Chain  usdc.Amount `json:"chain_treasury"`
	}
	if err := d.operator.show(ctx, &audit, "audit", "--dir", d.sandboxDir()); err != nil {
		return err
	}
	return d.claim(audit.OK && audit.Ledger == audit.Chain && audit.Chain == d.bought.Cost.Total-earned,
		"The treasury is %s in the book and %s on the chain: the fees, less the payout.", audit.Ledger, audit.Chain)
}

// showSplit returns the contributor's share of the sale.
func (d *demo) showSplit(ctx context.Context) (earned usdc.Amount, err error) {
	var entries []ledger.Entry
	if err := d.operator.show(ctx, &entries, "ledger", "entries", "--dir", d.sandboxDir()); err != nil {
		return 0, err
	}
	sales := slices.DeleteFunc(entries, func(e ledger.Entry) bool { return e.Kind != "install" })
	if len(sales) != 1 {
		return 0, fmt.Errorf("the book holds %d installs, not one", len(sales))
	}
	fee, contributor := d.bought.Cost.Install, d.contributor.opening.Address
	var total usdc.Amount
	var rows []string
	for _, p := range sales[0].Postings {
		total += p.Amount
		if strings.HasSuffix(string(p.To), contributor) {
			earned += p.Amount
		}
		rows = append(rows, fmt.Sprintf("%s\t%3.0f%%\t%s", p.Amount, percent(p.Amount, fee),
			strings.Replace(string(p.To), contributor, "(the contributor)", 1)))
	}
	d.table(rows...)
	return earned, d.claim(total == fee && earned > fee/2 &&
		earned < fee, "The install's %s is split exactly, and %s of it is the contributor's.", fee, earned)
}

func (d *demo) awaitPayout(ctx context.Context, earned usdc.Amount) error {
	ctx, cancel := context.WithTimeout(ctx, payoutTimeout)
	defer cancel()
	d.say("The sandbox holds earnings for a few seconds, then pays them out.")
	d.contributor.echo([]string{"wallet"})
	var now walletStatus
	var payout api.Payout
	err := until(ctx, func() (bool, error) {
		var err error
		// The wallet's funds are read from the chain before the market is asked about the payout. So they include the
		// payout only in a reading that is made after it was paid.
		paid := payout.State == api.PayoutPaid
		if now, err = d.contributor.wallet(ctx); len(now.Account.Payouts) > 0 {
			payout = now.Account.Payouts[0]
		}
		return paid, err
	})
	if err != nil {
		return fmt.Errorf("wait for the contributor's payout: %w", err)
	}
	return d.claim(payout.Amount == earned && now.USDC == d.contributor.opening.USDC+earned,
		"A payout of %s reached the contributor on the chain, who now holds %s, "+
			"in transaction %.16s…", payout.Amount, now.USDC, payout.Transaction)
}

func percent(part, whole usdc.Amount) float64 { return 100 * float64(part) / float64(whole) }
