package checkout

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A delivery's lease spares its handler from running twice at once. The money
// does not depend on it: a purchase's entry can be posted only once.
const (
	deliveryLease = 5 * time.Second
	leaseRenewal  = deliveryLease / 5
)

// Deliver implements gate.Store. A request that the market refuses will not do
// better later, so its payment goes to the payer's balance. After a fault of
// the market's own, the payment stays good.
func (s *Store) Deliver(ctx context.Context, p gate.Payment, handle func(context.Context) gate.Answer) (gate.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*gate.HandlerTimeout)
	defer cancel()
	// A lease need not survive a crash of the database, so it does not wait for the disk.
	tag, err := s.db.Exec(ctx, `
		UPDATE payments SET delivering_until = now() + $2 FROM set_config('synchronous_commit', 'off', true)
		WHERE id = $1 AND state = 'settled' AND coalesce(delivering_until < now(), true)`, p.ID, deliveryLease)
	if err != nil {
		return gate.Answer{}, fmt.Errorf("deliver payment %s: %w", p.ID, err)
	}
	if tag.RowsAffected() == 0 {
		return gate.Answer{}, gate.ErrBusy
	}
	closed := false
	stopRenewing := s.renewLease(ctx, p.ID)
	defer func() {
		stopRenewing()
		if !closed {
			// If this fails too, the lease runs out by itself.
			_, _ = s.db.Exec(ctx, `UPDATE payments SET delivering_until = NULL WHERE id = $1`, p.ID)
		}
	}()

	answer, sale, err := ring(ctx, p.Purchase, handle)
	if err != nil || answer.Status >= http.StatusInternalServerError {
		return answer, err
	}
	if answer.Succeeded() {
		err = s.close(ctx, p, "delivered", sale, answer)
	}
	if !answer.Succeeded() || errors.Is(err, sales.ErrAlreadyOwned) {
		answer, err = s.credit(ctx, p, answer)
	}
	closed = err == nil
	return answer, err
}

func (s *Store) renewLease(ctx context.Context, id string) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for pause.For(ctx, leaseRenewal) == nil {
			_, _ = s.db.Exec(ctx, `UPDATE payments SET delivering_until = now() + $2 WHERE id = $1 AND delivering_until IS NOT NULL`, id, deliveryLease)
		}
	}()
	return stop
}

// credit gives a payment to its payer's balance, and notes that in its answer.
func (s *Store) credit(ctx context.Context, p gate.Payment, answer gate.Answer) (gate.Answer, error) {
	answer.Header.Set(wire.CreditedHeader, fmt.Sprint(int64(p.Amount)))
	return answer, s.close(ctx, p, "credited", sales.Sale{Kind: sales.Credits, Shares: []sales.Share{{To: accounts.Balance.Of(p.Payer), Amount: p.Amount}}}, answer)
}

// close returns gate.ErrBusy if the payment was closed by somebody else, whose answer then counts.
func (s *Store) close(ctx context.Context, p gate.Payment, state string, sale sales.Sale, answer gate.Answer) error {
	added, err := s.writer.Post(ctx, entryOf(sale, p.ID, accounts.Undelivered.Of(p.Payer)), func(ctx context.Context, tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE payments SET state = $2 WHERE id = $1`, p.ID, state); err != nil {
			return err
		}
		if err := recordSale(ctx, tx, sale); err != nil {
			return err
		}
		return storeAnswer(ctx, tx, p.ID, stored{Answer: answer}, s.now())
	})
	if errors.Is(err, ledger.ErrKeyReused) || err == nil && !added {
		return gate.ErrBusy
	}
	if err != nil {
		return fmt.Errorf("close payment %s: %w", p.ID, err)
	}
	return nil
}

// CreditUncollected gives to their payers' balances the payments that nobody came back for.
func (s *Store) CreditUncollected(ctx context.Context) error {
	uncollected, err := s.all(ctx, `state = 'settled' AND settled_at < $1`, s.now().Add(-answerLifetime))
	for _, p := range uncollected {
		gone := gate.Record(&gate.RefusalError{Status: http.StatusGone, Reason: gate.PaymentClosed, Message: "Nobody collected this purchase, so its price went to the wallet's balance."}, nil)
		if _, failure := s.credit(ctx, p, gone); !errors.Is(failure, gate.ErrBusy) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
