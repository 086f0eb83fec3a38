package checkout

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	keyPrefix       = "wf_"
	maxKeys         = 100
	maxKeyNameBytes = 100
)

var (
	errBadKey = &gate.RefusalError{Status: http.StatusUnauthorized, Reason: api.InvalidKey, Message: "The API key is unknown or revoked."}
	errKeyCap = &gate.RefusalError{Status: http.StatusForbidden, Reason: api.CapExceeded, Message: "The price is more than this API key may spend on one call, or has left today."}
)

// hashSecret needs no salt or stretching, since a secret is 130 random bits.
func hashSecret(secret string) []byte {
	hash := sha256.Sum256([]byte(secret))
	return hash[:]
}

func (c *Checkout) today() time.Time { return c.now().UTC().Truncate(24 * time.Hour) }

// CreateKey makes an API key that can spend the signer's funds on purchases, and
// do nothing else. Its secret is returned once and never stored.
func (c *Checkout) CreateKey(ctx context.Context, signer Signer, request api.KeyRequest) (api.Key, error) {
	if request.PerCallCap <= 0 || request.DailyCap <= 0 {
		return api.Key{}, fault.Invalid.Errorf("a key needs a per-call cap and a daily cap above zero")
	}
	if len(request.Name) > maxKeyNameBytes || strings.ContainsFunc(request.Name, unicode.IsControl) {
		return api.Key{}, fault.Invalid.Errorf("a key's name is one line of at most %d bytes", maxKeyNameBytes)
	}
	key := api.Key{ID: signer.RequestID, KeyRequest: request, CreatedAt: c.now(), Secret: keyPrefix + rand.Text()}
	tag, err := c.db.Exec(ctx, `
		INSERT INTO api_keys (id, wallet, name, secret_hash, per_call_cap, daily_cap, spent_on, created_at)
		SELECT $1, $2, $3, $4, $5, $6, $7, $8
		WHERE (SELECT count(*) FROM api_keys WHERE wallet = $2 AND revoked_at IS NULL) < $9
		ON CONFLICT DO NOTHING`,
		key.ID, signer.Wallet.String(), key.Name, hashSecret(key.Secret), key.PerCallCap, key.DailyCap, c.today(), key.CreatedAt, maxKeys)
	if err != nil {
		return api.Key{}, fmt.Errorf("create an API key: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return api.Key{}, fault.Conflict.Errorf("this request has made a key already, or the wallet has %d: revoke the keys that you do not use", maxKeys)
	}
	return key, nil
}

// Keys lists a wallet's keys that still work, oldest first.
func (c *Checkout) Keys(ctx context.Context, wallet chain.Address) ([]api.Key, error) {
	rows, _ := c.db.Query(ctx, `
		SELECT id, name, per_call_cap, daily_cap, CASE WHEN spent_on >= $2 THEN spent ELSE 0 END, created_at
		FROM api_keys WHERE wallet = $1 AND revoked_at IS NULL ORDER BY created_at, id`, wallet.String(), c.today())
	keys, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (k api.Key, err error) {
		err = row.Scan(&k.ID, &k.Name, &k.PerCallCap, &k.DailyCap, &k.SpentToday, &k.CreatedAt)
		return k, err
	})
	if err != nil {
		return nil, fmt.Errorf("list API keys: %w", err)
	}
	return keys, nil
}

// RevokeKey ends a key. No spend of it commits afterwards.
func (c *Checkout) RevokeKey(ctx context.Context, wallet chain.Address, id string) error {
	tag, err := c.db.Exec(ctx, `UPDATE api_keys SET revoked_at = coalesce(revoked_at, $3) WHERE id = $1 AND wallet = $2`, id, wallet.String(), c.now())
	if err != nil {
		return fmt.Errorf("revoke API key: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return fault.NotFound.Errorf("the wallet has no key %q", id)
	}
	return nil
}

func (c *Checkout) keySpend(r *http.Request, body []byte, price gate.PriceFunc) (spend, error) {
	var s spend
	var keyID, wallet string
	var allowed usdc.Amount
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	err := c.db.QueryRow(r.Context(), `
		SELECT id, wallet, least(per_call_cap, daily_cap - CASE WHEN spent_on >= $2 THEN spent ELSE 0 END)
		FROM api_keys WHERE secret_hash = $1 AND revoked_at IS NULL`, hashSecret(secret), c.today()).Scan(&keyID, &wallet, &allowed)
	if errors.Is(err, pgx.ErrNoRows) || !strings.EqualFold(scheme, "Bearer") {
		return s, errBadKey
	}
	if err == nil {
		s.Payer, err = chain.ParseAddress(wallet)
	}
	if err != nil {
		return s, fmt.Errorf("read an API key: %w", err)
	}

	s.ID = scopedID(keyID, rand.Text())
	if name := r.Header.Get(api.IdempotencyHeader); name != "" {
		request := wire.RequestHash(r.Method, r.URL.RequestURI(), body)
		s.ID, s.repeatable, s.request = scopedID(keyID, name), true, request[:]
	}
	asked, err := price(r)
	s.Amount, s.refusal = asked.Amount, err
	if s.Amount > allowed {
		s.refusal = errKeyCap
	}
	s.authorize = func(ctx context.Context, tx pgx.Tx) error { return c.countAgainstKey(ctx, tx, keyID, asked.Amount) }
	return s, nil
}

// countAgainstKey never moves a key's day backwards, whatever one replica's clock says.
func (c *Checkout) countAgainstKey(ctx context.Context, tx pgx.Tx, id string, amount usdc.Amount) error {
	tag, err := tx.Exec(ctx, `
		UPDATE api_keys SET spent = CASE WHEN spent_on >= $2 THEN spent ELSE 0 END + $3, spent_on = greatest(spent_on, $2)
		WHERE id = $1 AND revoked_at IS NULL AND CASE WHEN spent_on >= $2 THEN spent ELSE 0 END + $3 <= daily_cap`, id, c.today(), amount)
	if err == nil && tag.RowsAffected() == 0 {
		return errKeyCap
	}
	return err
}
