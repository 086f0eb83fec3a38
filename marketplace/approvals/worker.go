package approvals

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Signer judges orders.
type Signer interface {
	Vote(ctx context.Context, order orders.Order, vote orders.Vote) (orders.Case, error)
	Cases(ctx context.Context) ([]orders.Case, error)
	Report(ctx context.Context, id, failure string) (orders.Case, error)
	NameFirstAdmins(ctx context.Context, admins []chain.Address) error
}

// A Worker goes between the market and the signer.
type Worker struct {
	Orders *Service
	Signer Signer
	// Refresh stores the signer's present statement.
	Refresh func(context.Context) error
}

// orderActor matches the name under which an order's action is logged. The admin log takes each such name only once.
var orderActor = regexp.MustCompile(`^order [0-9a-f]{40}$`)

// Advance takes new signatures to the signer, copies its cases, and carries out those that it has approved.
func (w Worker) Advance(ctx context.Context) error {
	// The transaction only holds a lock, so that a slow worker cannot overwrite a later copy of a case.
	return pgx.BeginFunc(ctx, w.Orders.DB, func(tx pgx.Tx) error {
		var alone bool
		if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock(hashtext('advance orders'))`).Scan(&alone); err != nil || !alone {
			return err
		}
		// A signer that was restored must learn so before it judges anything.
		if err := w.Refresh(ctx); err != nil {
			return err
		}
		if err := w.nameFirstAdmins(ctx); err != nil {
			return err
		}
		// Asking for the cases makes the signer judge them, so a cancellation that could not be delivered must stop the round.
		if err := w.relayVotes(ctx); err != nil {
			return err
		}
		return w.followCases(ctx)
	})
}

func (w Worker) nameFirstAdmins(ctx context.Context) error {
	statement, err := w.Orders.Statement(ctx)
	if err != nil || len(statement.Admins) > 0 {
		return err
	}
	admins, err := w.Orders.Admins.Wallets(ctx)
	if err != nil || len(admins) == 0 {
		return err
	}
	// A refusal means that the signer has admins after all, and its statement names them.
	if err := w.Signer.NameFirstAdmins(ctx, admins); err != nil && !custody.Refused(err, custody.Invalid) {
		return fmt.Errorf("name the signer's first admins: %w", err)
	}
	return w.Refresh(ctx)
}

type storedVote struct {
	ID, Text, Admin string
	Choice          orders.Choice
	Signature       string
}

func (w Worker) relayVotes(ctx context.Context) error {
	rows, _ := w.Orders.DB.Query(ctx, `
		SELECT id, text, admin, choice, signature FROM order_votes JOIN orders ON id = order_id
		ORDER BY choice = 'cancel' DESC, number`)
	votes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[storedVote])
	if err != nil {
		return fmt.Errorf("list the signatures of orders: %w", err)
	}
	for _, vote := range votes {
		if err := w.relay(ctx, vote); err != nil {
			return fmt.Errorf("take a signature of order %s to the signer: %w", vote.ID, err)
		}
	}
	return nil
}

func (w Worker) relay(ctx context.Context, stored storedVote) error {
	order, badText := orders.Parse(stored.Text)
	admin, badAdmin := chain.ParseAddress(stored.Admin)
	refusal := errors.Join(badText, badAdmin)
	if refusal == nil {
		judged, err := w.Signer.Vote(ctx, order, orders.Vote{Admin: admin, Choice: stored.Choice, Signature: stored.Signature})
		switch {
		case custody.Refused(err, custody.Invalid):
			refusal = err
		case err != nil:
			return err
		default:
			if err := w.follow(ctx, judged); err != nil {
				return err
			}
		}
	}
	note := ""
	if refusal != nil {
		note = fmt.Sprintf("The signer refused a signature: %v.", refusal)
	}
	admins, err := w.Orders.admins(ctx)
	if err != nil {
		return err
	}
	// An order that the signer does not know is the market's alone, so a cancellation ends it whatever the signer says,
	// unless it would let an admin stop each order for its own removal before anybody has signed.
	cancels := stored.Choice == orders.Cancel && orders.MayCancel(admins, admin, order.Action)
	_, err = w.Orders.DB.Exec(ctx, `
		WITH relayed AS (DELETE FROM order_votes WHERE (order_id, admin, choice) = ($1, $2, $3))
		UPDATE orders SET note = $4, state = CASE WHEN $5 AND approvers = '{}' THEN 'cancelled' ELSE state END
		WHERE id = $1 AND state = 'waiting'`, stored.ID, stored.Admin, string(stored.Choice), note, cancels)
	return err
}

func (w Worker) followCases(ctx context.Context) error {
	cases, err := w.Signer.Cases(ctx)
	if err != nil {
		return fmt.Errorf("ask the signer for its orders: %w", err)
	}
	known := []string{}
	for _, c := range cases {
		known = append(known, c.Order.ID)
		if followed := w.follow(ctx, c); followed != nil {
			err = errors.Join(err, fmt.Errorf("order %s: %w", c.Order.ID, followed))
		} else if c.State == orders.Approved {
			err = errors.Join(err, w.carryOut(ctx, c))
		}
	}
	_, notExpired := w.Orders.DB.Exec(ctx, `
		UPDATE orders SET state = 'expired', ready_at = NULL WHERE state = 'waiting' AND expires_at <= $1 AND id <> ALL($2)`,
		w.Orders.Now(), known)
	return errors.Join(err, notExpired)
}

// follow copies a case into the table. That is also how admins learn of an order that was signed at the signer itself.
func (w Worker) follow(ctx context.Context, c orders.Case) error {
	if !c.State.Open() {
		var seen bool
		err := w.Orders.DB.QueryRow(ctx,
			`SELECT EXISTS (SELECT FROM orders WHERE id = $1 AND (state = $2 OR verdict IS NOT NULL AND $3))`,
			c.Order.ID, string(c.State), c.Verdict == nil).Scan(&seen)
		// The statement comes first, so that whoever sees the order ended also sees what it did, and a restore cannot undo it.
		if err == nil && !seen {
			err = w.Refresh(ctx)
		}
		if err != nil {
			return err
		}
	}
	o := api.OrderOf(c)
	// A verdict is never dropped. A signer that was restored may have forgotten it, and the audit needs it.
	_, err := w.Orders.DB.Exec(ctx, `
		INSERT INTO orders (id, text, opened_by, expires_at, state, approvers, ready_at, note, verdict)
		SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9
		WHERE NOT EXISTS (SELECT FROM orders WHERE (id, text, state, approvers) = ($1::text, $2::text, $5::text, $6::text[])
			AND ready_at IS NOT DISTINCT FROM $7::timestamptz)
		ON CONFLICT (id) DO UPDATE SET text = $2, state = $5, approvers = $6, ready_at = $7, note = $8, verdict = $9
		WHERE orders.verdict IS NULL OR $9::jsonb IS NOT NULL`,
		o.ID, o.Text, o.OpenedBy, o.ExpiresAt, string(o.State), o.Approvers, o.ReadyAt, o.Note, c.Verdict)
	return err
}

func (w Worker) carryOut(ctx context.Context, c orders.Case) error {
	s, order := w.Orders, c.Order
	if !s.Identity.Approved(order, c.Verdict) {
		return fmt.Errorf("order %s has no verdict of %s", order.ID, s.Identity)
	}
	by := adminlog.By{Actor: "order " + order.ID, Reason: order.Reason}
	err := s.check(ctx, order.Action)
	if err == nil {
		err = s.do(ctx, order.Action, by)
	}
	// An earlier attempt may have committed just before its worker died. This one was then refused, but the order is done.
	var done bool
	if err := s.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM admin_log WHERE actor = $1)`, by.Actor).Scan(&done); err != nil {
		return fmt.Errorf("carry out order %s: %w", order.ID, err)
	}
	failure := ""
	if err != nil && !done {
		refusal, refused := errors.AsType[*fault.Error](err)
		if !refused {
			return fmt.Errorf("carry out order %s: %w", order.ID, err)
		}
		failure = refusal.Message
	}
	ended, err := w.Signer.Report(ctx, order.ID, failure)
	if err != nil {
		return fmt.Errorf("tell the signer how order %s ended: %w", order.ID, err)
	}
	return w.follow(ctx, ended)
}

// do changes the book, and logs that under by in the same transaction.
func (s *Service) do(ctx context.Context, action orders.Action, by adminlog.By) error {
	switch action := action.(type) {
	case *orders.TakeRevenue:
		_, err := s.Payouts.TakeRevenue(ctx, action.Name, action.To, action.Amount, by)
		return err
	case *orders.Refund:
		return s.Sales.RefundPurchase(ctx, action.Purchase, by)
	case *orders.Assign:
		to, err := payout.DepositAccount(action.To)
		if err != nil {
			return err
		}
		return s.Payouts.AssignDeposit(ctx, action.Deposit.String(), to, by)
	case *orders.WriteOff:
		return s.Payouts.WriteOff(ctx, action.Loss, action.Amount, by)
	}
	return fault.Invalid.Errorf("this market cannot %s", action.Kind())
}
