package payout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// pauseAtDailyLoss takes a payout that the daily bound holds back out of the way of the others.
const pauseAtDailyLoss = 10 * time.Minute

// WithinDailyLoss returns the payouts that the policy's daily bound on failed batches lets the market risk now. A payee
// can make a batch fail, for example by closing its account just in time, and the fee is then the market's loss.
// The other payouts stay due.
func (q Queue) WithinDailyLoss(ctx context.Context, charges gas.Charges, due []Due) (admitted []Due, _ error) {
	// Each payout counts as a transaction of its own, since it is sent alone once its batch has failed.
	charge := charges.For(charges.Fees.Payout)
	var failedFees, sending int64
	if err := q.DB.QueryRow(ctx, `
		SELECT (SELECT coalesce(sum(fee_lamports), 0) FROM payout_batches WHERE state = 'failed' AND signed_at > $1),
			(SELECT count(*) FROM payouts WHERE state = 'sending')`,
		q.Now().Add(-gas.LossWindow)).Scan(&failedFees, &sending); err != nil {
		return nil, fmt.Errorf("add up failed batches: %w", err)
	}
	failed := charges.For(failedFees)
	atRisk := failed + charge*usdc.Amount(sending)
	if charges.AdmitsAnybody(charge, atRisk+charge*usdc.Amount(len(due)-1)) {
		return due, nil
	}
	records, err := q.payeeRecords(ctx, charge, due)
	if err != nil {
		return nil, err
	}
	var held []string
	for _, p := range due {
		record := records[p.Wallet]
		switch {
		case charges.Admits(charge, atRisk, record):
			admitted, atRisk = append(admitted, p), atRisk+charge
			record.Unpaid += charge
			records[p.Wallet] = record
		case !charges.Admits(charge, failed, record):
			held = append(held, p.ID)
		default:
			// Only batches that are under way are in its way, so it is tried again in the next round.
		}
	}
	if _, err := q.DB.Exec(ctx, `
		UPDATE payouts SET due_at = $2, reason = 'too many payouts have failed on the chain in the last day, so it waits'
		WHERE id = ANY($1) AND state = 'due'`, held, q.Now().Add(pauseAtDailyLoss)); err != nil {
		return nil, fmt.Errorf("hold back payouts: %w", err)
	}
	return admitted, nil
}

// payeeRecords counts each attempt that has not paid as one charge.
func (q Queue) payeeRecords(ctx context.Context, charge usdc.Amount, due []Due) (map[chain.Address]gas.Record, error) {
	wallets := make([]string, len(due))
	for i, p := range due {
		wallets[i] = p.Wallet.String()
	}
	rows, _ := q.DB.Query(ctx, `
		SELECT wallet, coalesce(sum(small_charge) FILTER (WHERE state = 'paid'), 0),
			(sum(attempts) - count(*) FILTER (WHERE state = 'paid')) * $3::bigint
		FROM payouts WHERE wallet = ANY($1) AND (created_at > $2 OR state IN ('due', 'sending')) GROUP BY wallet`,
		wallets, q.Now().Add(-gas.RecordWindow), charge)
	records := map[chain.Address]gas.Record{}
	var wallet chain.Address
	var record gas.Record
	if _, err := pgx.ForEachRow(rows, []any{&wallet, &record.Paid, &record.Unpaid}, func() error {
		records[wallet] = record
		return nil
	}); err != nil {
		return nil, fmt.Errorf("read the payees' records: %w", err)
	}
	return records, nil
}
