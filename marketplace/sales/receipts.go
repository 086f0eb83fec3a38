package sales

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Receipt is one purchase, as its buyer sees it.
type Receipt struct {
	// Cursor asks for the receipts before this one.
	Cursor   string
	ID, Kind string
	At       time.Time
	Amount   usdc.Amount
	// Skill is set for an install or a site's fee. Transaction is set if the purchase was paid by transfer.
	Skill, Transaction string
	Refunded           bool
}

// Receipts returns up to limit of a wallet's purchases, newest first. The first page's cursor is empty.
func (s Service) Receipts(ctx context.Context, wallet chain.Address, cursor string, limit int) ([]Receipt, error) {
	before, err := strconv.ParseInt(cmp.Or(cursor, strconv.Itoa(math.MaxInt64)), 10, 64)
	if err != nil {
		return nil, paging.ErrCursor
	}
	// A purchase has several postings, and is listed once, by its last. The cursor is compared as a row of account and
	// id so that PostgreSQL must use the account's index, and does not scan all postings by id.
	rows, _ := s.DB.Query(ctx, `
		WITH last AS (
			SELECT p.*, substr(entry, length($4) + 1) AS purchase FROM unnest($1::text[]) account, LATERAL (
				SELECT id, entry, from_account, booked_at FROM ledger_postings p
				WHERE (from_account, id) < (account, $2::bigint) AND from_account >= account AND starts_with(entry, $4)
					AND id = (SELECT max(id + 0) FROM ledger_postings WHERE entry = p.entry)
				ORDER BY from_account DESC, id DESC LIMIT $3) p
			ORDER BY id DESC LIMIT $3)
		SELECT id::text, purchase, (SELECT kind FROM ledger_entries WHERE key = entry), booked_at,
			(SELECT sum(amount) FILTER (WHERE from_account = last.from_account)::bigint
				FROM ledger_postings WHERE entry = last.entry),
			coalesce((SELECT skill FROM sales WHERE id = purchase COLLATE "default"),
				(SELECT skill FROM site_fees f WHERE f.purchase = last.purchase COLLATE "default"), ''),
			coalesce((SELECT signature FROM payments WHERE id = purchase COLLATE "default"), ''),
			(SELECT true FROM ledger_entries WHERE key = $5 || purchase) IS NOT NULL
		FROM last ORDER BY last.id DESC`,
		accounts.Paying(wallet), before, limit, accounts.Purchase.Prefix(), accounts.Refund.Prefix())
	receipts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Receipt])
	if err != nil {
		return nil, fmt.Errorf("list the receipts of %s: %w", wallet, err)
	}
	return receipts, nil
}
