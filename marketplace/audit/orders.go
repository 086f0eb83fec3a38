package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/approvals"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// checkOrders names what was done without the order that it needs. It believes the signer's signatures, and no state.
func (r *Report) checkOrders(ctx context.Context, tx pgx.Tx, network string, pinned custody.Identity) error {
	// The statement is read again in this snapshot, since the list of admins changes in one transaction with it.
	stated, signer, err := statement.Read(ctx, tx, pinned)
	if errors.Is(err, statement.ErrNone) || errors.Is(err, custody.ErrNotSigned) {
		// The check of the addresses has named that, and nothing here can be checked without it.
		return nil
	}
	if err != nil {
		return err
	}
	if err := r.checkAdmins(ctx, tx, stated.Admins); err != nil {
		return err
	}
	approved, err := r.readApproved(ctx, tx, signer)
	if err != nil {
		return err
	}
	treasury, err := stated.On(network)
	if err != nil {
		return err
	}
	return r.checkMoves(ctx, tx, approved, treasury.Limits.Large)
}

func (r *Report) checkAdmins(ctx context.Context, tx pgx.Tx, stated []chain.Address) error {
	if len(stated) == 0 {
		// Only a sandbox's signer has none, and it is about to be given the market's.
		return nil
	}
	rows, _ := tx.Query(ctx, `SELECT wallet FROM admins ORDER BY wallet`)
	listed, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("list the admins: %w", err)
	}
	for _, admin := range stated {
		if at := slices.Index(listed, admin.String()); at >= 0 {
			listed = slices.Delete(listed, at, at+1)
		} else {
			r.find("the signer has the admin %s, but the database does not", admin)
		}
	}
	for _, wallet := range listed {
		r.find("the database has the admin %.100q, but the signer does not", wallet)
	}
	return nil
}

type storedOrder struct {
	ID, Text string
	State    orders.State
	Signed   bool
	Verdict  *orders.Verdict
}

// readApproved returns the orders that the signer approved, and warns of those that admins have begun to sign.
func (r *Report) readApproved(ctx context.Context, tx pgx.Tx, signer custody.Identity) (approved []orders.Case, _ error) {
	rows, _ := tx.Query(ctx, `SELECT id, text, state, approvers <> '{}', verdict FROM orders ORDER BY number`)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[storedOrder])
	if err != nil {
		return nil, fmt.Errorf("read the orders: %w", err)
	}
	for _, stored := range all {
		order, err := orders.Parse(stored.Text)
		switch {
		case err != nil || order.ID != stored.ID:
			r.find("the text of order %.80q was changed", stored.ID)
		case signer.Approved(order, stored.Verdict):
			approved = append(approved, orders.Case{Order: order, Verdict: stored.Verdict})
		case stored.State == orders.Approved || stored.State == orders.Done:
			r.find("order %s is marked %s, but has no verdict of the signer's", order.ID, stored.State)
		case stored.State == orders.Waiting && stored.Signed:
			r.Warnings = append(r.Warnings, fmt.Sprintf("order %s is signed and waits: %s", order.ID, order.Action.Summary()))
		}
	}
	return approved, nil
}

// An adminsMove is an entry that an admin caused, as an order describes it.
type adminsMove struct {
	entry  string
	amount usdc.Amount
	// to is the wallet that revenue is paid to, or the account that a deposit is assigned to.
	to string
}

func moveOf(action orders.Action) adminsMove {
	switch a := action.(type) {
	case *orders.TakeRevenue:
		return adminsMove{accounts.Payout.Key(approvals.RevenuePayout(a.Name)), a.Amount, a.To.String()}
	case *orders.Refund:
		return adminsMove{accounts.Refund.Key(a.Purchase), a.Amount, ""}
	case *orders.Assign:
		to, _ := payout.DepositAccount(a.To) // The order's text was checked when it was parsed.
		return adminsMove{accounts.Stray.Key(a.Deposit.String()), a.Amount, string(to)}
	case *orders.WriteOff:
		return adminsMove{accounts.Stray.Key(a.Loss.String()), a.Amount, ""}
	}
	return adminsMove{}
}

// selectAdminsMoves finds the moves by their postings, so that one with no entry in the admin log is found too. A refund of a
// held sale that no admin logged is the market's own, for a skill that went off sale.
const selectAdminsMoves = `
	WITH marked AS (
		SELECT entry, substr(entry, strpos(entry, ':') + 1) AS subject, amount, to_account, booked_at, CASE
			WHEN from_account = ANY(@revenue) AND to_account = @in_flight THEN 'takes revenue of'
			WHEN from_account = @written_off OR from_account = ANY(@revenue) AND to_account = @treasury THEN 'writes off'
			WHEN from_account = @suspense THEN 'assigns'
			WHEN starts_with(entry, @refund) THEN 'refunds' END AS verb
		FROM ledger_postings WHERE id > (SELECT posting FROM orders_since)
	), moves AS (
		SELECT entry, subject, verb, sum(amount) AS amount, min(to_account) AS to_account, min(booked_at) AS booked_at
		FROM marked WHERE verb IS NOT NULL GROUP BY entry, subject, verb
	)
	SELECT entry, amount, CASE verb WHEN 'assigns' THEN to_account
			WHEN 'takes revenue of' THEN coalesce((SELECT wallet FROM payouts WHERE id = subject COLLATE "default"), '') ELSE '' END,
		verb, verb IN ('assigns', 'refunds'), coalesce(logged_at, booked_at) AS at
	FROM moves, LATERAL (SELECT min(acted_at) AS logged_at FROM admin_log
		WHERE admin_log.subject = moves.subject COLLATE "default" AND action IN ('refund', 'book deposit')) logged
	WHERE verb <> 'refunds' OR logged_at IS NOT NULL
		OR NOT EXISTS (SELECT FROM sales WHERE id = subject COLLATE "default" AND state = 'refunded')
	ORDER BY at, entry`

func (r *Report) checkMoves(ctx context.Context, tx pgx.Tx, approved []orders.Case, large usdc.Amount) error {
	ordered := map[adminsMove]bool{}
	for _, c := range approved {
		ordered[moveOf(c.Order.Action)] = true
	}
	rows, _ := tx.Query(ctx, selectAdminsMoves, pgx.NamedArgs{
		"revenue": accounts.RevenueAccounts, "in_flight": accounts.PayoutsInFlight, "written_off": accounts.WrittenOff,
		"suspense": accounts.Suspense, "refund": accounts.Refund.Prefix(), "treasury": accounts.Treasury,
	})
	var (
		m          adminsMove
		verb       string
		mayBeSmall bool
		at         time.Time
		day        lastDay
	)
	_, err := pgx.ForEachRow(rows, []any{&m.entry, &m.amount, &m.to, &verb, &mayBeSmall, &at}, func() error {
		switch {
		case ordered[m]:
		case !mayBeSmall:
			r.find("entry %s %s %s with no approved order", m.entry, verb, m.amount)
		default:
			if total, limit := day.add(m.amount, at), highestLarge(large, approved, at); total > limit {
				r.find("entry %s %s %s with no approved order, which makes %s in a day, above the limit of %s",
					m.entry, verb, m.amount, total, limit)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("list what admins moved: %w", err)
	}
	return nil
}

// A lastDay adds up the amounts of the last 24 hours. They must be added in the order of their times.
type lastDay struct {
	amounts []usdc.Amount
	times   []time.Time
	total   usdc.Amount
}

func (d *lastDay) add(amount usdc.Amount, at time.Time) (total usdc.Amount) {
	for len(d.times) > 0 && at.Sub(d.times[0]) >= approvals.Day {
		d.total, d.amounts, d.times = d.total-d.amounts[0], d.amounts[1:], d.times[1:]
	}
	d.total, d.amounts, d.times = d.total+amount, append(d.amounts, amount), append(d.times, at)
	return d.total
}

// newsDelay is how much later than the signer a market may have learned of a lower limit.
const newsDelay = time.Hour

// highestLarge is the highest that the limit has been since a time, so that lowering it does not condemn earlier days.
func highestLarge(now usdc.Amount, approved []orders.Case, since time.Time) usdc.Amount {
	for _, c := range approved {
		set, ok := c.Order.Action.(*orders.SetLimit)
		if ok && set.Limit == orders.Large && c.Verdict.At.After(since.Add(-newsDelay)) {
			now = max(now, c.Verdict.Replaced)
		}
	}
	return now
}
