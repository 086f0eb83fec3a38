// Package approvals is the market's side of orders. It opens them, takes admins' signatures to the signer, and carries
// out once each order on the book that the signer has approved.
//
// It judges nothing. It acts on the signer's answer and never on its own table, so a write to the database approves no order.
package approvals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// maxWaitingPerOpener keeps one admin from burying an order among others.
const maxWaitingPerOpener = 100

// A Service opens orders and collects their signatures. It cannot reach the signer.
type Service struct {
	DB *pgxpool.Pool
	// Network is the CAIP-2 id of the network that new orders concern.
	Network  string
	Identity custody.Identity
	// Statement returns the signer's latest statement, checked against Identity.
	Statement func(context.Context) (custody.Statement, error)
	// Signatures is needed only by Vote.
	Signatures chain.Verifier
	Payouts    *payout.Service
	Sales      sales.Service
	Admins     auth.Admins
	Now        func() time.Time

	// counting lets one caller at a time hold a connection for the lock on the day's total, so the pool cannot run dry.
	counting sync.Mutex
}

// RequireAdmin refuses a wallet that the signer does not list as an admin.
func (s *Service) RequireAdmin(ctx context.Context, wallet chain.Address) error {
	admins, err := s.admins(ctx)
	if err == nil && !slices.Contains(admins, wallet) {
		err = fault.Forbidden.Errorf("%s is not an admin of this market", wallet)
	}
	return err
}

// admins are the signer's. A signer that has none yet is about to be given the market's.
func (s *Service) admins(ctx context.Context) ([]chain.Address, error) {
	statement, err := s.Statement(ctx)
	if err != nil || len(statement.Admins) > 0 {
		return statement.Admins, err
	}
	return s.Admins.Wallets(ctx)
}

// Propose opens an order from the values that a person typed.
func (s *Service) Propose(ctx context.Context, kind string, values []string, by adminlog.By) (api.Order, error) {
	action, err := orders.NewAction(orders.Kind(kind), s.Network, values)
	if err != nil {
		return api.Order{}, fault.Invalid.Errorf("%v", err)
	}
	return s.Open(ctx, action, by)
}

// Open opens an order for admins to sign. If one is open for the same action, it returns that one.
func (s *Service) Open(ctx context.Context, action orders.Action, by adminlog.By) (api.Order, error) {
	statement, err := s.Statement(ctx)
	if err != nil {
		return api.Order{}, err
	}
	order, err := orders.New(statement.Market, s.Identity.String(), action, by.Reason,
		s.Now(), orders.Lifetime+statement.Delay())
	if err != nil {
		return api.Order{}, fault.Invalid.Errorf("%v", err)
	}
	if err := s.check(ctx, order.Action); err != nil {
		return api.Order{}, err
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if twin, err := s.admit(ctx, tx, order, by.Actor); err != nil || twin != "" {
			order.ID = twin
			return err
		}
		if _, err := tx.Exec(ctx, `INSERT INTO orders (id, text, opened_by, expires_at) VALUES ($1, $2, $3, $4)`,
			order.ID, order.Text(), by.Actor, order.Expires); err != nil {
			return err
		}
		return adminlog.Append(ctx, tx, adminlog.Entry{
			Actor: by.Actor, Action: "propose " + string(action.Kind()), Subject: order.ID, Reason: by.Reason, At: s.Now(),
		})
	})
	if err != nil {
		return api.Order{}, fmt.Errorf("open an order: %w", err)
	}
	return s.Order(ctx, order.ID)
}

// admit returns the id of an open order for the same action, if there is one, and otherwise checks that there is room.
func (s *Service) admit(ctx context.Context, tx pgx.Tx, order orders.Order, opener string) (twin string, _ error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('open an order'))`); err != nil {
		return "", err
	}
	rows, _ := tx.Query(ctx, selectOrders+`WHERE state IN ('waiting', 'approved') AND expires_at > $1`, s.Now())
	open, err := pgx.CollectRows(rows, scanOrder)
	if err != nil {
		return "", err
	}
	opened := 0
	for _, other := range open {
		if parsed, err := orders.Parse(other.Text); err == nil && parsed.Repeats(order) {
			return other.ID, nil
		}
		if other.OpenedBy == opener {
			opened++
		}
	}
	if opened >= maxWaitingPerOpener {
		return "", fault.RateLimited.Errorf("%s has %d orders open: approve or cancel some first", opener, opened)
	}
	return "", nil
}

// Vote stores an admin's signature, which a worker then takes to the signer.
func (s *Service) Vote(ctx context.Context, admin chain.Address, id string, vote api.OrderVote) (api.Order, error) {
	stored, err := s.Order(ctx, id)
	if err != nil {
		return api.Order{}, err
	}
	order, err := orders.Parse(stored.Text)
	if err != nil {
		return api.Order{}, fmt.Errorf("read order %s: %w", id, err)
	}
	_, err = order.Check(ctx, s.Signatures, orders.Vote{Admin: admin, Choice: vote.Choice, Signature: vote.Signature})
	switch {
	case err != nil:
		return api.Order{}, asFault(fault.Invalid, err)
	case vote.Choice == orders.Approve && slices.Contains(stored.Approvers, admin.String()):
		return stored, nil
	case vote.Choice == orders.Cancel && stored.State == orders.Cancelled:
		return stored, nil
	case stored.State != orders.Waiting:
		return api.Order{}, fault.Conflict.Errorf("order %s no longer waits. %s", id, stored.Progress())
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `INSERT INTO order_votes VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			id, admin.String(), string(vote.Choice), vote.Signature)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		return adminlog.Append(ctx, tx, adminlog.Entry{
			Actor: admin.String(), Action: string(vote.Choice) + " order", Subject: id, Reason: order.Reason, At: s.Now(),
		})
	})
	if err != nil {
		return api.Order{}, fmt.Errorf("store a signature of order %s: %w", id, err)
	}
	return s.Order(ctx, id)
}

func asFault(kind fault.Kind, err error) error {
	if refusal, refused := errors.AsType[*orders.RefusalError](err); refused {
		return kind.Errorf("%s", refusal.Why)
	}
	return err
}

const selectOrders = `
	SELECT id, text, state, opened_by, approvers, EXISTS (SELECT FROM order_votes WHERE order_id = orders.id),
		ready_at, expires_at, note
	FROM orders `

func scanOrder(row pgx.CollectableRow) (o api.Order, _ error) {
	err := row.Scan(&o.ID, &o.Text, &o.State, &o.OpenedBy, &o.Approvers, &o.Relaying, &o.ReadyAt, &o.ExpiresAt, &o.Note)
	// One damaged row must not hide the rest of the list.
	o.Summary = "Its text was changed in the database. Do not trust it."
	if order, damaged := orders.Parse(o.Text); damaged == nil && order.ID == o.ID {
		o.Summary = order.Action.Summary()
	}
	return o, err
}

// Order returns one order.
func (s *Service) Order(ctx context.Context, id string) (api.Order, error) {
	rows, _ := s.DB.Query(ctx, selectOrders+`WHERE id = $1`, id)
	order, err := pgx.CollectOneRow(rows, scanOrder)
	if errors.Is(err, pgx.ErrNoRows) {
		return api.Order{}, fault.NotFound.Errorf("there is no order %.80q", id)
	}
	if err != nil {
		return api.Order{}, fmt.Errorf("read order %s: %w", id, err)
	}
	return order, nil
}

// List returns a page of orders: the open ones and then the others, each newest first. A cursor counts the orders before it.
func (s *Service) List(ctx context.Context, cursor string) (api.Orders, error) {
	var skipped uint64
	if cursor != "" {
		var err error
		if skipped, err = strconv.ParseUint(cursor, 10, 31); err != nil {
			return api.Orders{}, paging.ErrCursor
		}
	}
	rows, _ := s.DB.Query(ctx, selectOrders+`ORDER BY state IN ('waiting', 'approved') DESC, number DESC OFFSET $1 LIMIT $2`,
		skipped, paging.Limit)
	found, err := pgx.CollectRows(rows, scanOrder)
	if err != nil {
		return api.Orders{}, fmt.Errorf("list orders: %w", err)
	}
	page := paging.Of(found, func(api.Order) string { return strconv.FormatUint(skipped+paging.Size, 10) })
	return api.Orders{Orders: page.Items, Next: page.Next}, nil
}
