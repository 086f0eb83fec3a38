package checkout

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Store keeps the gate's payments in PostgreSQL. Each change of state that
// moves money commits with its entry.
type Store struct {
	db     *pgxpool.Pool
	writer *ledger.Writer
	gas    *gas.Tariff
	now    func() time.Time
	// network is the CAIP-2 identifier of the gate's network.
	network string
}

// Claim implements gate.PaymentStore, within the policy's daily bound on payments that fail on the chain.
func (s *Store) Claim(ctx context.Context, p gate.Payment) error {
	charges, err := s.gas.Charges(ctx)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		if err := s.admit(ctx, tx, charges, p); err != nil {
			return err
		}
		return s.takePlace(ctx, tx, p)
	})
}

// takePlace saves a claim. Each unsettled payment takes one of its payer's gate.MaxUnsettled numbered places.
// A unique index on payer and place then enforces the limit without a lock.
func (s *Store) takePlace(ctx context.Context, tx pgx.Tx, p gate.Payment) error {
	for _, place := range rand.Perm(gate.MaxUnsettled) {
		tag, err := tx.Exec(ctx, `
			INSERT INTO payments (id, message_hash, payer, source, amount, claimed_at, claimed_slot, claimed_height, place, charge)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`,
			p.ID, p.MessageHash, p.Payer.String(), p.Source.String(), p.Amount, s.now(), p.ClaimedAt.Slot,
			p.ClaimedAt.Height, place, p.Charge)
		if err != nil {
			return fmt.Errorf("claim payment %s: %w", p.ID, err)
		}
		if tag.RowsAffected() == 1 {
			return nil
		}
	}
	var known bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM payments WHERE id = $1 OR message_hash = $2)`, p.ID, p.MessageHash).
		Scan(&known)
	if err != nil {
		return fmt.Errorf("claim payment %s: %w", p.ID, err)
	}
	if known {
		return gate.ErrAlreadyClaimed
	}
	return gate.ErrBusy
}

// Payment implements gate.PaymentStore.
func (s *Store) Payment(ctx context.Context, id string) (gate.Payment, error) {
	p, err := s.one(ctx, `id = $1`, id)
	if err != nil || p.State != gate.Closed {
		return p, err
	}
	stored, err := loadAnswer(ctx, s.db, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return p, nil
	}
	p.Answer = &stored.Answer
	return p, err
}

// WithMessageHash returns the payment that claimed a transaction, or gate.ErrNotFound.
func (s *Store) WithMessageHash(ctx context.Context, hash string) (gate.Payment, error) {
	return s.one(ctx, `message_hash = $1`, hash)
}

// Unsettled implements gate.PaymentStore.
func (s *Store) Unsettled(ctx context.Context) ([]gate.Payment, error) {
	return s.all(ctx, `state = 'claimed' ORDER BY claimed_at`)
}

func (s *Store) one(ctx context.Context, condition, value string) (gate.Payment, error) {
	found, err := s.all(ctx, condition, value)
	if err != nil {
		return gate.Payment{}, err
	}
	if len(found) == 0 {
		return gate.Payment{}, gate.ErrNotFound
	}
	return found[0], nil
}

func (s *Store) all(ctx context.Context, condition string, args ...any) ([]gate.Payment, error) {
	rows, _ := s.db.Query(ctx, `
		SELECT id, message_hash, payer, source, amount, charge, claimed_slot, claimed_height, failure, coalesce(signature, ''),
			CASE WHEN state IN ('delivered', 'credited') THEN 'closed' ELSE state END
		FROM payments WHERE `+condition, args...)
	payments, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (p gate.Payment, err error) {
		err = row.Scan(&p.ID, &p.MessageHash, &p.Payer, &p.Source, &p.Amount, &p.Charge, &p.ClaimedAt.Slot, &p.ClaimedAt.Height,
			&p.Failure, &p.Signature, &p.State)
		return p, err
	})
	if err != nil {
		return nil, fmt.Errorf("read payments: %w", err)
	}
	return payments, nil
}

// Settle implements gate.PaymentStore. The price waits in escrow until its request is delivered. The network charge
// is earned at once, whatever becomes of the request, since the fee has been spent.
func (s *Store) Settle(ctx context.Context, p gate.Payment, landed chain.Transaction) error {
	entry := ledger.Entry{Key: accounts.Payment.Key(p.ID), Kind: "payment", Postings: accounts.Postings(
		ledger.Posting{From: accounts.Treasury, To: accounts.Undelivered.Of(p.Payer), Amount: p.Bought().Amount},
		ledger.Posting{From: accounts.Treasury, To: accounts.NetworkCharges, Amount: p.Charge},
	)}
	_, err := s.writer.Post(ctx, entry, func(ctx context.Context, tx pgx.Tx) error {
		spent := costs.Spent{Network: s.network, Flow: costs.Payment, Landed: landed, Entry: accounts.Purchase.Key(p.ID), At: s.now()}
		err := tx.QueryRow(ctx, `
			UPDATE payments SET state = 'settled', signature = $2, slot = $3, fee_lamports = $4, settled_at = $5
			WHERE id = $1 AND state = 'claimed' RETURNING charge`,
			p.ID, landed.Signature.String(), landed.Slot, landed.FeeLamports, spent.At).Scan(&spent.Charged)
		if errors.Is(err, pgx.ErrNoRows) {
			return errors.New("it was given up as failed")
		}
		if err != nil {
			return err
		}
		return costs.Record(ctx, tx, spent)
	})
	if err != nil {
		return fmt.Errorf("settle payment %s: %w", p.ID, err)
	}
	return nil
}

// Fail implements gate.PaymentStore.
func (s *Store) Fail(ctx context.Context, p gate.Payment, reason gate.Reason) error {
	err := pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE payments SET state = 'failed', failure = $2 WHERE id = $1 AND state = 'claimed'`, p.ID, reason)
		if err != nil || p.FailedIn == nil {
			return err
		}
		return costs.Record(ctx, tx, costs.Spent{Network: s.network, Flow: costs.FailedPayment, Landed: *p.FailedIn, At: s.now()})
	})
	if err != nil {
		return fmt.Errorf("fail payment %s: %w", p.ID, err)
	}
	return nil
}
