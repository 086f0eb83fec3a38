package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A delivery holds a lease on its payment, so that duplicate requests do not run the use case at the same time.
// The money does not depend on the lease: the ledger accepts a purchase's entry only once.
const (
	deliveryLease = 5 * time.Second
	leaseRenewal  = deliveryLease / 5
)

// SellByTransfer sells an order for the payment that request carries. Pass its error to the gate's Refusal.
func (c *Checkout) SellByTransfer(ctx context.Context, request gate.Request, order Order) (gate.Answer, error) {
	return c.Gate.Sell(ctx, request, func(ctx context.Context, p gate.Payment) (gate.Answer, error) {
		return c.Payments.deliver(ctx, p, order)
	})
}

// deliver runs an order's use case for a settled payment, and decides from the outcome where the money goes.
func (s *Store) deliver(ctx context.Context, p gate.Payment, order Order) (gate.Answer, error) {
	// The second half of this time is for committing, should the use case take all of its own.
	ctx, cancel := context.WithTimeout(ctx, 2*gate.HandlerTimeout)
	defer cancel()
	if err := s.takeLease(ctx, p.ID); err != nil {
		return gate.Answer{}, err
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

	useCaseCtx, cancelUseCase := context.WithTimeout(ctx, gate.HandlerTimeout)
	defer cancelUseCase()
	answer, sale, err := order.Deliver.run(useCaseCtx, p.Bought())
	failure, failed := errors.AsType[useCaseError](err)
	refused := failed && fault.KindOf(failure.cause) != ""
	switch {
	case refused:
		answer = order.Explain(useCaseCtx, failure.cause)
		err = s.credit(ctx, p, answer)
	case failed:
		// The payment stays settled, so the buyer can send it again.
		return order.Explain(useCaseCtx, failure.cause), nil
	case err == nil:
		if err = s.close(ctx, p, "delivered", sale, answer); errors.Is(err, sales.ErrAlreadyOwned) {
			err = s.credit(ctx, p, answer)
		}
	}
	closed = err == nil
	return answer, err
}

// takeLease returns gate.ErrBusy if the payment is being delivered, or is no longer settled.
func (s *Store) takeLease(ctx context.Context, id string) error {
	// A lease need not survive a crash of the database, so its commit does not wait for the disk.
	tag, err := s.db.Exec(ctx, `
		UPDATE payments SET delivering_until = now() + $2 FROM set_config('synchronous_commit', 'off', true)
		WHERE id = $1 AND state = 'settled' AND coalesce(delivering_until < now(), true)`, id, deliveryLease)
	if err != nil {
		return fmt.Errorf("deliver payment %s: %w", id, err)
	}
	if tag.RowsAffected() == 0 {
		return gate.ErrBusy
	}
	return nil
}

func (s *Store) renewLease(ctx context.Context, id string) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for pause.For(ctx, leaseRenewal) == nil {
			_, _ = s.db.Exec(ctx, `
				UPDATE payments SET delivering_until = now() + $2 WHERE id = $1 AND delivering_until IS NOT NULL`, id,
				deliveryLease)
		}
	}()
	return stop
}

// credit gives a payment's price to its payer's balance, and marks the answer as credited.
func (s *Store) credit(ctx context.Context, p gate.Payment, answer gate.Answer) error {
	price := p.Bought().Amount
	answer.MarkCredited(price)
	toBalance := sales.Sale{Kind: sales.Credits, Shares: []sales.Share{{To: accounts.Balance.Of(p.Payer), Amount: price}}}
	return s.close(ctx, p, "credited", toBalance, answer)
}

// close commits a payment's last state, the sale's entry and records, and the answer. It returns gate.ErrBusy if
// another request closed the payment first. The gate then looks again, and sends that request's answer.
func (s *Store) close(ctx context.Context, p gate.Payment, state string, sale sales.Sale, answer gate.Answer) error {
	entry := entryOf(sale, p.ID, accounts.Undelivered.Of(p.Payer))
	added, err := s.writer.Post(ctx, entry, func(ctx context.Context, tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE payments SET state = $2 WHERE id = $1`, p.ID, state); err != nil {
			return err
		}
		if err := recordSale(ctx, tx, sale); err != nil {
			return err
		}
		return storeAnswer(ctx, tx, p.ID, storedAnswer{Answer: answer}, s.now())
	})
	if bookedBefore(added, err) {
		return gate.ErrBusy
	}
	if err != nil {
		return fmt.Errorf("close payment %s: %w", p.ID, err)
	}
	return nil
}

// bookedBefore reads the result of posting an entry: the ledger already had its key, with these postings or others.
func bookedBefore(added bool, err error) bool {
	return errors.Is(err, ledger.ErrKeyReused) || err == nil && !added
}

// CreditUncollected gives to their payers' balances the payments that nobody came back for.
func (s *Store) CreditUncollected(ctx context.Context) error {
	uncollected, err := s.all(ctx, `state = 'settled' AND settled_at < $1`, s.now().Add(-answerLifetime))
	for _, p := range uncollected {
		if failure := s.credit(ctx, p, gate.UncollectedAnswer()); !errors.Is(failure, gate.ErrBusy) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
