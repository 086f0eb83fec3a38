package bounty

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// The Board lists bounties and their histories. It changes nothing.
type Board struct{ db *pgxpool.Pool }

const maxEvents = 200

// List returns a page of bounties.
func (s *Board) List(ctx context.Context, q api.BountyQuery) (api.Bounties, error) {
	return s.page(ctx, q, `true`)
}

// Own returns a page of the bounties that wallet posted, or is the worker of.
func (s *Board) Own(ctx context.Context, wallet chain.Address, q api.BountyQuery) (api.Bounties, error) {
	return s.page(ctx, q, `$5 IN (requester, worker)`, wallet.String())
}

// Disputes returns a page of the bounties whose delivery went to the validators or to an admin.
func (s *Board) Disputes(ctx context.Context, q api.BountyQuery) (api.Bounties, error) {
	return s.page(ctx, q, `(rejected OR unanswered)`)
}

func (s *Board) page(ctx context.Context, q api.BountyQuery, condition string, args ...any) (api.Bounties, error) {
	state := api.BountyState(strings.ToLower(string(q.State)))
	if state != "" && !slices.Contains(api.BountyStates(), state) {
		return api.Bounties{}, fault.Invalid.Errorf("a bounty's state is one of %v", api.BountyStates())
	}
	rows, _ := s.db.Query(ctx, `
		SELECT `+publicColumns+` FROM bounties
		WHERE ($1 = '' OR state = $1) AND ($2 = '' OR site = $2) AND `+condition+`
			AND ($3 = '' OR (posted_at, id) < (SELECT posted_at, id FROM bounties WHERE id = $3))
		ORDER BY posted_at DESC, id DESC LIMIT $4`,
		append([]any{pgx.QueryExecModeDescribeExec, state, strings.ToLower(q.Site), q.Cursor, paging.Limit}, args...)...)
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (b api.Bounty, err error) {
		err = row.Scan(publicFields(&b)...)
		return b, err
	})
	if err != nil {
		return api.Bounties{}, fmt.Errorf("list bounties: %w", err)
	}
	page := paging.Of(found, func(last api.Bounty) string { return last.ID })
	return api.Bounties{Bounties: page.Items, Next: page.Next}, nil
}

// History returns a bounty with what has happened to it.
func (s *Board) History(ctx context.Context, id string) (api.BountyHistory, error) {
	b, err := read(ctx, s.db, id, "")
	if err != nil {
		return api.BountyHistory{}, err
	}
	return readHistory(ctx, s.db, b)
}

func readHistory(ctx context.Context, db *pgxpool.Pool, b bounty) (h api.BountyHistory, err error) {
	h.Bounty = b.Bounty
	rows, _ := db.Query(ctx, `SELECT at, state, worker, note FROM bounty_events WHERE bounty = $1 ORDER BY id DESC LIMIT $2`,
		b.ID, maxEvents)
	if h.Events, err = pgx.CollectRows(rows, pgx.RowToStructByPos[api.BountyEvent]); err != nil {
		return h, fmt.Errorf("read the history of bounty %s: %w", b.ID, err)
	}
	slices.Reverse(h.Events)
	// The validators and their verdicts stay hidden until their time is over. Otherwise a party could bribe them, or
	// one could copy another's verdict.
	if !b.wasDisputed() || b.State == api.BountyDisputed {
		return h, nil
	}
	source, err := b.deliveredSource()
	if err != nil {
		return h, err
	}
	h.Verdicts, err = verdictsOn(ctx, db, b.ID)
	for i, v := range h.Verdicts {
		if v.Works != nil {
			h.Verdicts[i].Message = api.VerdictMessage(b.ID, source.Digest, *v.Works)
		}
	}
	return h, err
}
