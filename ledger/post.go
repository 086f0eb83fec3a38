package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A Querier is a pool, a connection or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// overdraftCode is the SQLSTATE that the balance trigger raises.
const overdraftCode = "WF001"

// Post books entries within the caller's transaction. An entry that is already in the book is left as it is. After an
// error the caller must roll back.
//
// Give one call all of a transaction's entries. A call locks its balances in a fixed order, but two calls in one
// transaction can deadlock with another transaction.
func Post(ctx context.Context, tx pgx.Tx, entries ...Entry) error {
	keys := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if err := entry.Validate(); err != nil {
			return fmt.Errorf("post %s: %w", entry.Key, err)
		}
		if keys[entry.Key] {
			return fmt.Errorf("post %s: %w", entry.Key, ErrKeyReused)
		}
		keys[entry.Key] = true
	}
	added, err := insert(ctx, tx, entries)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !added[entry.Key] {
			if err := requireSame(ctx, tx, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// insert books, in one statement, the entries whose keys are new, and returns those keys.
func insert(ctx context.Context, db Querier, entries []Entry) (map[string]bool, error) {
	var keys, kinds, owners, from, to []string
	var hashes [][]byte
	var amounts []int64
	for _, e := range entries {
		keys, kinds, hashes = append(keys, e.Key), append(kinds, e.Kind), append(hashes, e.inputHash())
		for _, p := range e.Postings {
			owners, amounts = append(owners, e.Key), append(amounts, int64(p.Amount))
			from, to = append(from, string(p.From)), append(to, string(p.To))
		}
	}
	rows, _ := db.Query(ctx, `
		WITH added AS (
			INSERT INTO ledger_entries (key, kind, input_hash)
			SELECT * FROM unnest($1::text[], $2::text[], $3::bytea[]) ORDER BY 1
			ON CONFLICT DO NOTHING RETURNING key
		), posted AS (
			INSERT INTO ledger_postings (entry, from_account, to_account, amount)
			SELECT entry, from_account, to_account, amount
			FROM unnest($4::text[], $5::text[], $6::text[], $7::bigint[])
				WITH ORDINALITY AS p (entry, from_account, to_account, amount, position)
			WHERE entry IN (SELECT key FROM added) ORDER BY position
		)
		SELECT key FROM added`, keys, kinds, hashes, owners, from, to, amounts)
	added := make(map[string]bool, len(entries))
	var key string
	_, err := pgx.ForEachRow(rows, []any{&key}, func() error { added[key] = true; return nil })
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == overdraftCode {
		return nil, fmt.Errorf("%w: %s", ErrInsufficientFunds, refusal.Message)
	}
	if err != nil {
		return nil, fmt.Errorf("post to the ledger: %w", err)
	}
	return added, nil
}

func requireSame(ctx context.Context, db Querier, entry Entry) error {
	var stored []byte
	if err := db.QueryRow(ctx, `SELECT input_hash FROM ledger_entries WHERE key = $1`, entry.Key).Scan(&stored); err != nil {
		return fmt.Errorf("read entry %s: %w", entry.Key, err)
	}
	if !bytes.Equal(stored, entry.inputHash()) {
		return fmt.Errorf("post %s: %w", entry.Key, ErrKeyReused)
	}
	return nil
}
