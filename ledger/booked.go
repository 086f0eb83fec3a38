package ledger

import (
	"context"
	"fmt"
)

// Booked reports whether the book has an entry under key.
func Booked(ctx context.Context, db Querier, key string) (booked bool, err error) {
	if err := db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM ledger_entries WHERE key = $1)`, key).Scan(&booked); err != nil {
		return false, fmt.Errorf("look for entry %s: %w", key, err)
	}
	return booked, nil
}
