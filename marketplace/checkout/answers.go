package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// answerLifetime is how long a buyer has to collect a purchase, or to collect it again.
const answerLifetime = 24 * time.Hour

type stored struct {
	gate.Answer
	// request is set where no quote ties the purchase to its request.
	request []byte
}

func storeAnswer(ctx context.Context, tx pgx.Tx, purchaseID string, s stored, now time.Time) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO answers (purchase, request_hash, status, header, body, stored_at)
		VALUES ($1, $2, $3, $4, coalesce($5::bytea, ''), $6)`, purchaseID, s.request, s.Status, s.Header, s.Body, now)
	return err
}

// purgedAnswers deletes the answers that hold a version which was purged since $1. Both a skill and its listing have its digest.
const purgedAnswers = `
	DELETE FROM answers USING versions WHERE purged_at >= $1 AND position(convert_to(digest, 'UTF8') IN body) > 0`

// ForgetPurgedAnswers deletes the stored installs and searches that hold a version which was just purged.
// Prune deletes any whose purchase was still under way.
func ForgetPurgedAnswers(ctx context.Context, tx pgx.Tx, now time.Time) error {
	if _, err := tx.Exec(ctx, purgedAnswers, now.Add(-time.Minute)); err != nil {
		return fmt.Errorf("delete the stored answers of purged versions: %w", err)
	}
	return nil
}

// storedAnswer returns pgx.ErrNoRows if there is none.
func storedAnswer(ctx context.Context, db ledger.Querier, purchaseID string) (s stored, err error) {
	err = db.QueryRow(ctx, `SELECT request_hash, status, header, body FROM answers WHERE purchase = $1`, purchaseID).
		Scan(&s.request, &s.Status, &s.Header, &s.Body)
	if err != nil {
		return s, fmt.Errorf("read the answer to purchase %s: %w", purchaseID, err)
	}
	return s, nil
}
