package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	keyPrefix       = "wf_"
	maxKeys         = 100
	maxKeyNameBytes = 100
	// revokedKeyRetention is how long the row of a revoked key is kept.
	revokedKeyRetention = 90 * 24 * time.Hour
)

// The refusals of a request that carries an API key.
var (
	ErrUnknownKey = fault.InvalidKey.Errorf("The API key is unknown or revoked.")
	ErrOverCap    = fault.CapExceeded.Errorf("The price is more than this API key may spend on one call, or has left today.")
)

// Keys keeps API keys. A key can spend its wallet's funds on purchases, within its caps, and do nothing else.
type Keys struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

func (k Keys) today() time.Time { return k.Now().UTC().Truncate(24 * time.Hour) }

// Create makes a key for wallet. Its secret is returned once and never stored. requestID becomes the key's id, so
// a request that is sent again makes no second key.
func (k Keys) Create(ctx context.Context, wallet chain.Address, requestID string, request api.KeyRequest) (api.Key, error) {
	if request.PerCallCap <= 0 || request.DailyCap <= 0 {
		return api.Key{}, fault.Invalid.Errorf("a key needs a per-call cap and a daily cap above zero")
	}
	if len(request.Name) > maxKeyNameBytes || strings.ContainsFunc(request.Name, unicode.IsControl) {
		return api.Key{}, fault.Invalid.Errorf("a key's name is one line of at most %d bytes", maxKeyNameBytes)
	}
	key := api.Key{ID: requestID, KeyRequest: request, CreatedAt: k.Now(), Secret: keyPrefix + rand.Text()}
	tag, err := k.DB.Exec(ctx, `
		INSERT INTO api_keys (id, wallet, name, secret_hash, per_call_cap, daily_cap, spent_on, created_at)
		SELECT $1, $2, $3, $4, $5, $6, $7, $8
		WHERE (SELECT count(*) FROM api_keys WHERE wallet = $2 AND revoked_at IS NULL) < $9
		ON CONFLICT DO NOTHING`,
		key.ID, wallet.String(), key.Name, hashSecret(key.Secret), key.PerCallCap, key.DailyCap, k.today(), key.CreatedAt, maxKeys)
	if err != nil {
		return api.Key{}, fmt.Errorf("create an API key: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return api.Key{}, fault.Conflict.Errorf(
			"this request has made a key already, or the wallet has %d: revoke the keys that you do not use", maxKeys)
	}
	return key, nil
}

// List returns a wallet's keys that are not revoked, oldest first.
func (k Keys) List(ctx context.Context, wallet chain.Address) ([]api.Key, error) {
	rows, _ := k.DB.Query(ctx, `
		SELECT id, name, per_call_cap, daily_cap, CASE WHEN spent_on >= $2 THEN spent ELSE 0 END, created_at
		FROM api_keys WHERE wallet = $1 AND revoked_at IS NULL ORDER BY created_at, id`, wallet.String(), k.today())
	keys, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (key api.Key, err error) {
		err = row.Scan(&key.ID, &key.Name, &key.PerCallCap, &key.DailyCap, &key.SpentToday, &key.CreatedAt)
		return key, err
	})
	if err != nil {
		return nil, fmt.Errorf("list API keys: %w", err)
	}
	return keys, nil
}

// Revoke ends a key. No purchase with that key commits afterwards.
func (k Keys) Revoke(ctx context.Context, wallet chain.Address, id string) error {
	tag, err := k.DB.Exec(ctx, `UPDATE api_keys SET revoked_at = coalesce(revoked_at, $3) WHERE id = $1 AND wallet = $2`,
		id, wallet.String(), k.Now())
	if err != nil {
		return fmt.Errorf("revoke API key: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return fault.NotFound.Errorf("the wallet has no key %q", id)
	}
	return nil
}

// An ActiveKey is a key that a caller has proved to hold.
type ActiveKey struct {
	ID     string
	Wallet chain.Address
	// Allowance is the most that the key may spend on its next call. It was read without a lock, and only
	// CountSpending enforces the daily cap.
	Allowance usdc.Amount
}

// Authenticate returns the key that has this secret, or ErrUnknownKey.
func (k Keys) Authenticate(ctx context.Context, secret string) (key ActiveKey, _ error) {
	err := k.DB.QueryRow(ctx, `
		SELECT id, wallet, least(per_call_cap, daily_cap - CASE WHEN spent_on >= $2 THEN spent ELSE 0 END)
		FROM api_keys WHERE secret_hash = $1 AND revoked_at IS NULL`,
		hashSecret(secret), k.today()).Scan(&key.ID, &key.Wallet, &key.Allowance)
	if errors.Is(err, pgx.ErrNoRows) {
		return key, ErrUnknownKey
	}
	if err != nil {
		return key, fmt.Errorf("read an API key: %w", err)
	}
	return key, nil
}

// CountSpending adds amount to what a key has spent today, in the transaction of the purchase. It returns ErrOverCap
// if that would pass the daily cap, or the key was revoked meanwhile. A key's day never moves backwards, so a replica
// whose clock is behind cannot reset the count.
func (k Keys) CountSpending(ctx context.Context, tx pgx.Tx, keyID string, amount usdc.Amount) error {
	tag, err := tx.Exec(ctx, `
		UPDATE api_keys SET spent = CASE WHEN spent_on >= $2 THEN spent ELSE 0 END + $3, spent_on = greatest(spent_on, $2)
		WHERE id = $1 AND revoked_at IS NULL AND CASE WHEN spent_on >= $2 THEN spent ELSE 0 END + $3 <= daily_cap`,
		keyID, k.today(), amount)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrOverCap
	}
	return err
}

// Prune deletes the keys that were revoked long ago.
func (k Keys) Prune(ctx context.Context) error {
	if _, err := k.DB.Exec(ctx, `DELETE FROM api_keys WHERE revoked_at < $1`, k.Now().Add(-revokedKeyRetention)); err != nil {
		return fmt.Errorf("prune API keys: %w", err)
	}
	return nil
}
