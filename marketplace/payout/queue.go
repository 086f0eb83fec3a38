package payout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Queue holds payouts from when they are due until they are paid or returned. The sender works through it.
// Each method changes a payout only from the state that it expects, so it is safe to repeat, on any replica.
type Queue struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

// A Due is a payout that waits to be sent, as it was when it was read.
type Due struct {
	ID     string
	Wallet chain.Address
	Amount usdc.Amount
	// SmallCharge pays for its transaction. The sender raises it if it no longer covers the fee.
	SmallCharge usdc.Amount
	Attempts    int
	// MaxCharge, if set, is the most that its payee has agreed to pay in all.
	MaxCharge *usdc.Amount
	// Overdue means that it waits for room in the daily limit, and has been due for so long that none may pass it.
	Overdue bool
	// OpeningCharge is set by the sender, if the wallet has no USDC account yet.
	OpeningCharge usdc.Amount `db:"-"`
}

// Unaffordable says why p cannot be sent at its charges, or is empty.
func (p Due) Unaffordable() string {
	charges := p.SmallCharge + p.OpeningCharge
	switch {
	case charges < p.Amount && (p.MaxCharge == nil || charges <= *p.MaxCharge):
		return ""
	case p.OpeningCharge > 0:
		return "the wallet has no USDC account, and opening one costs " + p.OpeningCharge.String()
	default:
		return "the price of gas has risen, and a payout now costs " + charges.String()
	}
}

// Received is what reaches the wallet, after the charges.
func (p Due) Received() usdc.Amount { return p.Amount - p.SmallCharge - p.OpeningCharge }

const (
	maxPayoutsPerRun = 1000
	// overdueAfter is how long smaller payouts may pass one that waits for room in the daily limit.
	overdueAfter = 6 * time.Hour
)

// Due lists the payouts that may be sent now: the overdue ones and then the new ones, each oldest first, and then the
// others that have had to wait, smallest first, so that no number of large ones holds up the rest.
// It is empty while payouts are frozen.
// A payout is listed only once every payment that came before it is in a block no later than finalSlot.
func (q Queue) Due(ctx context.Context, finalSlot int64) ([]Due, error) {
	// A wallet whose account is still being opened waits, or it would be charged for the opening again.
	rows, _ := q.DB.Query(ctx, `
		SELECT id, wallet, amount, small_charge, attempts, max_charge, overdue
		FROM payouts, LATERAL (SELECT waits_for = 'limit' AND due_at <= $4 AS overdue) waited
		WHERE state = 'due' AND due_at <= $1 AND after_slot <= $2 AND (SELECT frozen_because = '' FROM treasury)
			AND wallet NOT IN (SELECT wallet FROM payouts WHERE state = 'sending' AND opening_charge > 0)
		ORDER BY overdue DESC, CASE WHEN overdue OR waits_for = '' THEN 0 ELSE amount END, due_at, id LIMIT $3`,
		q.Now(), finalSlot, maxPayoutsPerRun, q.Now().Add(-overdueAfter))
	due, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Due])
	if err != nil {
		return nil, fmt.Errorf("list due payouts: %w", err)
	}
	return due, nil
}

// Return gives a due payout back to the funds that it was drawn from.
func (q Queue) Return(ctx context.Context, id, reason string) error {
	return pgx.BeginFunc(ctx, q.DB, func(tx pgx.Tx) error { return reverse(ctx, tx, id, reason, q.Now()) })
}

// ErrOvertaken means that a batch must not be sent: since its payouts were read, another replica has taken one of
// them, or payouts were frozen.
var ErrOvertaken = errors.New("the batch was overtaken")

// SaveBatch records that batch was signed for payouts, which then count as being sent. It may return ErrOvertaken.
func (q Queue) SaveBatch(ctx context.Context, b chain.Batch, payouts []Due) error {
	var total usdc.Amount
	for _, p := range payouts {
		total += p.Received()
	}
	return pgx.BeginFunc(ctx, q.DB, func(tx pgx.Tx) error {
		// The row lock orders this save with other saves and with a freeze.
		var frozenBecause string
		if err := tx.QueryRow(ctx, `SELECT frozen_because FROM treasury FOR UPDATE`).Scan(&frozenBecause); err != nil {
			return err
		}
		if frozenBecause != "" {
			return ErrOvertaken
		}
		if _, err := tx.Exec(ctx, `
			INSERT INTO payout_batches (signature, transaction, amount, signed_at, signed_slot, last_valid_height)
			VALUES ($1, $2, $3, $4, $5, $6)`,
			b.Signature, b.Transaction, total, q.Now(), b.SignedSlot, b.LastValidHeight); err != nil {
			return err
		}
		for _, p := range payouts {
			tag, err := tx.Exec(ctx, `
				UPDATE payouts SET state = 'sending', batch = $2, small_charge = $5, opening_charge = $3, attempts = attempts + 1,
					waits_for = '', reason = CASE WHEN waits_for = '' THEN reason ELSE '' END
				WHERE id = $1 AND state = 'due' AND attempts = $4`, p.ID, b.Signature, p.OpeningCharge, p.Attempts, p.SmallCharge)
			if err != nil {
				return err
			}
			if tag.RowsAffected() == 0 {
				return ErrOvertaken
			}
		}
		return nil
	})
}

// OpenBatches lists the batches whose outcome is not final yet, oldest first.
func (q Queue) OpenBatches(ctx context.Context) ([]chain.Batch, error) {
	rows, _ := q.DB.Query(ctx, `
		SELECT signature, transaction, signed_slot, last_valid_height FROM payout_batches
		WHERE state = 'sending' ORDER BY signed_at`)
	open, err := pgx.CollectRows(rows, pgx.RowToStructByPos[chain.Batch])
	if err != nil {
		return nil, fmt.Errorf("list batches: %w", err)
	}
	return open, nil
}

// MarkExpired makes the payouts of a batch due again. Call it only with proof that the batch can never land.
func (q Queue) MarkExpired(ctx context.Context, batch chain.TxID) error {
	return pgx.BeginFunc(ctx, q.DB, func(tx pgx.Tx) error { return q.reopen(ctx, tx, batch, "expired", nil, 0) })
}

// MarkFailed makes the payouts of a batch due again, after its transaction failed in a finalized block.
func (q Queue) MarkFailed(ctx context.Context, landed chain.Transaction) error {
	return pgx.BeginFunc(ctx, q.DB, func(tx pgx.Tx) error {
		if err := q.reopen(ctx, tx, landed.Signature, "failed", &landed.Slot, landed.FeeLamports); err != nil {
			return err
		}
		return recordCost(ctx, tx, costs.Spent{Flow: costs.FailedPayout, Landed: landed, At: q.Now()})
	})
}

// recordCost records a cost on the treasury's network.
func recordCost(ctx context.Context, tx pgx.Tx, spent costs.Spent) error {
	if err := tx.QueryRow(ctx, `SELECT network FROM treasury`).Scan(&spent.Network); err != nil {
		return err
	}
	return costs.Record(ctx, tx, spent)
}

// reopen ends a batch that moved nothing. A payout's first three retries are due at once. Each later one waits
// twice as long, up to about an hour.
func (q Queue) reopen(ctx context.Context, tx pgx.Tx, batch chain.TxID, state string, slot *int64, feeLamports int64) error {
	_, err := tx.Exec(ctx, `
		WITH ended AS (
			UPDATE payout_batches SET state = $2, slot = $3, fee_lamports = $4
			WHERE signature = $1 AND state = 'sending' RETURNING signature
		)
		UPDATE payouts SET state = 'due', batch = NULL, opening_charge = 0, reason = 'its last transaction ' || $2,
			due_at = $5::timestamptz + interval '1 minute' * (2 ^ least(greatest(attempts - 3, 0), 6) - 1)
		WHERE batch = (SELECT signature FROM ended)`, batch, state, slot, feeLamports, q.Now())
	return err
}

// MarkPaid books a batch whose transaction succeeded in a finalized block, together with its payouts.
func (q Queue) MarkPaid(ctx context.Context, landed chain.Transaction) error {
	signature := landed.Signature.String()
	return pgx.BeginFunc(ctx, q.DB, func(tx pgx.Tx) error {
		var sent usdc.Amount
		spent := costs.Spent{Flow: costs.Payout, Landed: landed, At: q.Now()}
		err := tx.QueryRow(ctx, `
			WITH ended AS (
				UPDATE payout_batches SET state = 'paid', slot = $2, fee_lamports = $3
				WHERE signature = $1 AND state = 'sending' RETURNING signature, amount
			), paid AS (
				UPDATE payouts SET state = 'paid', reason = '' WHERE batch = (SELECT signature FROM ended)
				RETURNING small_charge, opening_charge
			)
			SELECT amount, (SELECT sum(small_charge)::bigint FROM paid), (SELECT sum(opening_charge)::bigint FROM paid) FROM ended`,
			signature, landed.Slot, landed.FeeLamports).Scan(&sent, &spent.Charged, &spent.OpeningCharged)
		if errors.Is(err, pgx.ErrNoRows) {
			// Another replica has booked the batch.
			return nil
		}
		if err != nil {
			return err
		}
		if err := recordCost(ctx, tx, spent); err != nil {
			return err
		}
		return ledger.Post(ctx, tx, ledger.Entry{Key: accounts.Batch.Key(signature), Kind: "payout", Postings: accounts.Postings(
			ledger.Posting{From: accounts.PayoutsInFlight, To: accounts.Treasury, Amount: sent},
			ledger.Posting{From: accounts.PayoutsInFlight, To: accounts.PayoutCharges, Amount: spent.Charged + spent.OpeningCharged},
		)})
	})
}
