package ledger

import (
	"context"
	"fmt"
	"iter"
	"time"
)

// A BookedEntry is an entry as the book holds it.
type BookedEntry struct {
	Entry
	BookedAt time.Time `json:"booked_at"`
}

// Entries streams the whole book as of one moment, oldest entry first.
func Entries(ctx context.Context, db Querier) iter.Seq2[BookedEntry, error] {
	return func(yield func(BookedEntry, error) bool) {
		rows, _ := db.Query(ctx, `
			SELECT e.key, e.kind, e.booked_at,
				json_agg(json_build_object('from', from_account, 'to', to_account, 'amount', amount) ORDER BY p.id)
			FROM ledger_entries e JOIN ledger_postings p ON p.entry = e.key
			GROUP BY e.key ORDER BY min(p.id)`)
		defer rows.Close()
		for rows.Next() {
			var e BookedEntry
			if rows.Scan(&e.Key, &e.Kind, &e.BookedAt, &e.Postings) == nil && !yield(e, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(BookedEntry{}, fmt.Errorf("read the book: %w", err))
		}
	}
}
