package audit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

// A backing is a check on one family of accounts: rows outside the ledger, such as payments, say what each account must
// hold.
type backing struct {
	name ledger.Account
	rows string
	// query gives the rest of each account's name, and its amount.
	query string
}

// coldTotal is what the rows say that the cold addresses hold.
const coldTotal = `((SELECT coalesce(sum(amount), 0) FROM cold_transfers)
	+ (SELECT coalesce(sum(cold_amount), 0) FROM stray_transfers WHERE amount > 0 OR resolved))`

var backings = []backing{
	{accounts.Treasury, "payments, deposits and payouts", `
		SELECT '', (SELECT coalesce(sum(amount), 0) FROM payments WHERE signature IS NOT NULL)
			+ (SELECT coalesce(sum(amount), 0) FROM stray_transfers WHERE amount > 0 OR resolved)
			- (SELECT coalesce(sum(amount - small_charge - opening_charge), 0) FROM payouts WHERE state = 'paid')
			- ` + coldTotal},
	{accounts.Cold, "sweeps, refills and cold strays", `SELECT '', ` + coldTotal},
	{ledger.Account(accounts.Undelivered), "undelivered payments", `
		SELECT ':' || payer, sum(amount - charge) FROM payments WHERE state = 'settled' GROUP BY payer`},
	{ledger.Account(accounts.Held), "held sales", `
		SELECT ':' || wallet, sum(amount) FROM sale_shares JOIN sales ON sales.id = sale WHERE state = 'held' GROUP BY wallet`},
	{ledger.Account(accounts.Escrow), "open bounties", `
		SELECT ':' || requester, sum(fee + CASE WHEN rejected THEN rejection_fee ELSE 0 END) FROM bounties
			WHERE closed_at IS NULL GROUP BY requester`},
	{ledger.Account(accounts.Stake), "validators' stakes", `
		SELECT ':' || wallet, stake FROM validators`},
	{accounts.PayoutsInFlight, "open payouts", `
		SELECT '', coalesce(sum(amount), 0) FROM payouts WHERE state IN ('due', 'sending')`},
	{accounts.PayoutCharges, "paid payouts", `
		SELECT '', coalesce(sum(small_charge + opening_charge), 0) FROM payouts WHERE state = 'paid'`},
	{accounts.WrittenOff, "write-offs", `
		SELECT '', coalesce(sum(amount), 0) FROM stray_transfers WHERE written_off_because IS NOT NULL`},
	{accounts.NetworkCharges, "settled payments", `
		SELECT '', coalesce(sum(charge), 0) FROM payments WHERE signature IS NOT NULL`},
	{accounts.Suspense, "stray deposits", `
		SELECT '', coalesce(sum(amount), 0) FROM stray_transfers WHERE amount > 0 AND NOT resolved`},
}

func (r *Report) checkBook(ctx context.Context, tx pgx.Tx) error {
	findings, err := ledger.Verify(ctx, tx)
	if err != nil {
		return err
	}
	r.Findings = append(r.Findings, findings...)
	if err := r.checkEntries(ctx, tx); err != nil {
		return err
	}
	trial, err := ledger.TrialBalance(ctx, tx)
	if err != nil {
		return err
	}
	r.checkOwners(trial)
	for _, b := range backings {
		if err := r.checkBacking(ctx, tx, b, trial); err != nil {
			return err
		}
	}
	var frozenBecause string
	err = tx.QueryRow(ctx, `SELECT frozen_because FROM treasury`).Scan(&frozenBecause)
	if i := slices.IndexFunc(trial, func(b ledger.AccountBalance) bool { return b.Account == accounts.Suspense }); i >= 0 {
		r.Warnings = append(r.Warnings, trial[i].Amount.String()+" waits in suspense for an owner")
	}
	if frozenBecause != "" {
		r.find("payouts are frozen: %s", frozenBecause)
	}
	return err
}

// checkOwners adds up the right side of the book's equation: the accounts that say whose the treasury's money is.
func (r *Report) checkOwners(trial []ledger.AccountBalance) {
	owners := map[ledger.Account]usdc.Amount{}
	var owned usdc.Amount
	for _, b := range trial {
		if b.Account == accounts.Cold {
			r.LedgerCold = b.Amount
		}
		if b.Account == accounts.Treasury || b.Account == accounts.Cold {
			r.LedgerTreasury += b.Amount
			continue
		}
		if owner, known := accounts.Owner(b.Account); known {
			owners[owner] += b.Amount
			owned += b.Amount
		} else {
			r.find("%s holds %s, and is no account of the market", b.Account, b.Amount)
		}
	}
	r.Owners = []ledger.AccountBalance{}
	for _, owner := range slices.Sorted(maps.Keys(owners)) {
		r.Owners = append(r.Owners, ledger.AccountBalance{Account: owner, Amount: owners[owner]})
		if owners[owner] < 0 {
			r.find("%s is below zero: %s", owner, owners[owner])
		}
	}
	if owned != r.LedgerTreasury {
		r.find("the book's treasury is %s, but its owners are due %s", r.LedgerTreasury, owned)
	}
}

func (r *Report) checkBacking(ctx context.Context, tx pgx.Tx, b backing, trial []ledger.AccountBalance) error {
	type pair struct{ book, rows usdc.Amount }
	amounts := map[ledger.Account]pair{}
	for _, line := range trial {
		if line.Account == b.name || strings.HasPrefix(string(line.Account), string(b.name)+":") {
			amounts[line.Account] = pair{book: line.Amount}
		}
	}
	var rest ledger.Account
	var amount usdc.Amount
	rows, _ := tx.Query(ctx, b.query)
	if _, err := pgx.ForEachRow(rows, []any{&rest, &amount}, func() error {
		amounts[b.name+rest] = pair{amounts[b.name+rest].book, amount}
		return nil
	}); err != nil {
		return err
	}
	for _, account := range slices.Sorted(maps.Keys(amounts)) {
		if p := amounts[account]; p.book != p.rows {
			r.find("%s is %s in the book, but the %s come to %s", account, p.book, b.rows, p.rows)
		}
	}
	return nil
}
