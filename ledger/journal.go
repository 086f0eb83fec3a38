package ledger

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
)

// A BookedEntry is an entry as the book holds it.
type BookedEntry struct {
	Entry
	BookedAt time.Time `json:"booked_at"`
}

const selectEntries = `
	SELECT e.key, e.kind,
		json_agg(json_build_object('from', from_account, 'to', to_account, 'amount', amount) ORDER BY p.id), e.booked_at
	FROM ledger_entries e JOIN ledger_postings p ON p.entry = e.key`

// Find returns the entries that the book has under any of keys, oldest first.
func Find(ctx context.Context, db Querier, keys ...string) ([]BookedEntry, error) {
	rows, _ := db.Query(ctx, selectEntries+` WHERE e.key = ANY ($1) GROUP BY e.key ORDER BY min(p.id)`, keys)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[BookedEntry])
	if err != nil {
		return nil, fmt.Errorf("read entries %q: %w", keys, err)
	}
	return entries, nil
}

// Entries streams the whole book as of one moment, oldest entry first.
func Entries(ctx context.Context, db Querier) iter.Seq2[BookedEntry, error] {
	return func(yield func(BookedEntry, error) bool) {
		rows, _ := db.Query(ctx, selectEntries+` GROUP BY e.key ORDER BY min(p.id)`)
		defer rows.Close()
		for rows.Next() {
			var e BookedEntry
			if rows.Scan(&e.Key, &e.Kind, &e.Postings, &e.BookedAt) == nil && !yield(e, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(BookedEntry{}, fmt.Errorf("read the book: %w", err))
		}
	}
}

// Booked reports whether the book has an entry under key.
func Booked(ctx context.Context, db Querier, key string) (booked bool, err error) {
	if err := db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM ledger_entries WHERE key = $1)`, key).Scan(&booked); err != nil {
		return false, fmt.Errorf("look for entry %s: %w", key, err)
	}
	return booked, nil
}
