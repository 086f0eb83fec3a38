package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	linkLifetime = 10 * time.Minute
	// LinkPath is where the console takes a link's token.
	LinkPath = "/sign-in/link"
)

// ErrLinkGone refuses a sign-in link that is unknown, used or expired.
var ErrLinkGone = fault.NotFound.Errorf("this link has been used, or is over ten minutes old")

// Link returns a URL that signs wallet in, once. One requestID gets one link, so replaying a signed request gives none.
func (s Sessions) Link(ctx context.Context, wallet chain.Address, requestID string) (api.ConsoleLink, error) {
	token, now := rand.Text(), s.Now()
	address := strings.TrimRight(s.PublicURL, "/") + LinkPath + "?token=" + token
	link := api.ConsoleLink{URL: address, ExpiresAt: now.Add(linkLifetime)}
	tag, err := s.DB.Exec(ctx, `
		INSERT INTO console_links (secret_hash, wallet, expires_at, request)
		SELECT $1, $2, $3, $6 WHERE (SELECT count(*) FROM console_links WHERE wallet = $2 AND expires_at > $4) < $5`,
		hashSecret(token), wallet.String(), link.ExpiresAt, now, maxPerWallet, requestID)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.ConstraintName == "console_links_request_key" {
		return api.ConsoleLink{}, fault.Conflict.Errorf("this signed request has had its link; ask again")
	}
	if err != nil {
		return api.ConsoleLink{}, fmt.Errorf("make a link for %s: %w", wallet, err)
	}
	if tag.RowsAffected() == 0 {
		return api.ConsoleLink{}, fault.RateLimited.Errorf("this wallet has had %d links; wait ten minutes", maxPerWallet)
	}
	return link, nil
}

// LinkedWallet returns the wallet that a link's token would sign in, and leaves the token unused.
func (s Sessions) LinkedWallet(ctx context.Context, token string) (wallet string, err error) {
	err = s.DB.QueryRow(ctx, `SELECT wallet FROM console_links WHERE secret_hash = $1 AND NOT used AND expires_at > $2`,
		hashSecret(token), s.Now()).Scan(&wallet)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrLinkGone
	}
	return wallet, err
}

// SignInByLink uses up a token, and returns a session's secret.
func (s Sessions) SignInByLink(ctx context.Context, token string) (secret string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var wallet string
		err := tx.QueryRow(ctx, `
			UPDATE console_links SET used = true WHERE secret_hash = $1 AND NOT used AND expires_at > $2 RETURNING wallet`,
			hashSecret(token), s.Now()).Scan(&wallet)
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrLinkGone
		}
		if err == nil {
			secret, err = s.open(ctx, tx, wallet, token)
		}
		return err
	})
	return secret, err
}
