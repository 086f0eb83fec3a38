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

// A storedAnswer is a row of the answers table. It is sent again byte for byte.
type storedAnswer struct {
	gate.Answer
	// requestHash is set where no quote ties the purchase to its request.
	requestHash []byte
}

func storeAnswer(ctx context.Context, tx pgx.Tx, purchaseID string, a storedAnswer, now time.Time) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO answers (purchase, request_hash, status, header, body, stored_at)
		VALUES ($1, $2, $3, $4, coalesce($5::bytea, ''), $6)`, purchaseID, a.requestHash, a.Status, a.Header, a.Body, now)
	return err
}

// loadAnswer returns pgx.ErrNoRows if the purchase has no stored answer.
func loadAnswer(ctx context.Context, db ledger.Querier, purchaseID string) (a storedAnswer, err error) {
	err = db.QueryRow(ctx, `SELECT request_hash, status, header, body FROM answers WHERE purchase = $1`, purchaseID).
		Scan(&a.requestHash, &a.Status, &a.Header, &a.Body)
	if err != nil {
		return a, fmt.Errorf("read the answer to purchase %s: %w", purchaseID, err)
	}
	return a, nil
}

// deletePurgedAnswers deletes the answers that hold a version which was purged since $1. It finds them by the
// version's digest, which is in both an installed skill and a search's listing.
const deletePurgedAnswers = `
	DELETE FROM answers USING versions WHERE purged_at >= $1 AND position(convert_to(digest, 'UTF8') IN body) > 0`

// ForgetPurgedAnswers deletes the stored installs and searches that hold a version which was just purged.
// A purchase that is under way can still store such an answer afterwards, and Prune deletes those.
func ForgetPurgedAnswers(ctx context.Context, tx pgx.Tx, now time.Time) error {
	if _, err := tx.Exec(ctx, deletePurgedAnswers, now.Add(-time.Minute)); err != nil {
		return fmt.Errorf("delete the stored answers of purged versions: %w", err)
	}
	return nil
}
