// Package adminlog records what operators do. An entry commits with its action,
// and the database refuses to remove it. The only change it allows is to blank a purged value out of the reason.
package adminlog

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/fault"
)

const maxTextRunes = 500

// An Entry is who did what to which subject, why and when.
type Entry struct {
	// ID is given by Append.
	ID      int64     `json:"id"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
}

// By is who takes an action, and why.
type By struct{ Actor, Reason string }

// Act runs action and logs it, in one transaction.
func (by By) Act(ctx context.Context, db *pgxpool.Pool, at time.Time, name, subject string, action func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		if err := Append(ctx, tx, Entry{Actor: by.Actor, Action: name, Subject: subject, Reason: by.Reason, At: at}); err != nil {
			return err
		}
		return action(tx)
	})
}

// Append adds e within the transaction that acts. It refuses an entry with no actor or reason.
func Append(ctx context.Context, tx pgx.Tx, e Entry) error {
	for _, field := range []struct{ name, text string }{{"a reason", e.Reason}, {"the operator's name", e.Actor}} {
		if !isLine(field.text) {
			return fault.Invalid.Errorf("give %s, as one line of at most %d characters", field.name, maxTextRunes)
		}
	}
	if _, err := tx.Exec(ctx, `INSERT INTO admin_log (actor, action, subject, reason, acted_at) VALUES ($1, $2, $3, $4, $5)`,
		e.Actor, e.Action, e.Subject, e.Reason, e.At); err != nil {
		return fmt.Errorf("log %s of %s: %w", e.Action, e.Subject, err)
	}
	return nil
}

func isLine(text string) bool {
	return strings.TrimSpace(text) != "" && utf8.ValidString(text) &&
		utf8.RuneCountInString(text) <= maxTextRunes && !strings.ContainsFunc(text, unicode.IsControl)
}

// A Query picks entries. Subject and Before may be left zero.
type Query struct {
	Subject string
	// Before is the ID of the last entry of the page before.
	Before int64
	Limit  int
}

// A Reader reads the log.
type Reader struct{ DB *pgxpool.Pool }

// List returns entries, newest first.
func (r Reader) List(ctx context.Context, q Query) ([]Entry, error) {
	rows, _ := r.DB.Query(ctx, `
		SELECT id, actor, action, subject, reason, acted_at FROM admin_log
		WHERE ($1 = '' OR subject = $1) AND ($2::bigint = 0 OR id < $2) ORDER BY id DESC LIMIT $3`, q.Subject, q.Before, q.Limit)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
	if err != nil {
		return nil, fmt.Errorf("read the admin log: %w", err)
	}
	return entries, nil
}
