package access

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

var errNoLink = fault.NotFound.Errorf("this link has been used, or is over ten minutes old; get another with `wayfare console`")

// Link returns an address that signs wallet in, once. The signed request that asks for it gets no second one.
func (s Service) Link(ctx context.Context, wallet chain.Address, requestID string) (api.ConsoleLink, error) {
	token, now := rand.Text(), s.Now()
	link := api.ConsoleLink{URL: strings.TrimRight(s.PublicURL, "/") + LinkPath + "?token=" + token, ExpiresAt: now.Add(linkLifetime)}
	tag, err := s.DB.Exec(ctx, `
		INSERT INTO console_links (secret_hash, wallet, expires_at, request)
		SELECT $1, $2, $3, $6 WHERE (SELECT count(*) FROM console_links WHERE wallet = $2 AND expires_at > $4) < $5`,
		hash(token), wallet.String(), link.ExpiresAt, now, mostPerWallet, requestID)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.ConstraintName == "console_links_request_key" {
		return api.ConsoleLink{}, fault.Conflict.Errorf("this signed request has had its link; ask again")
	}
	if err != nil {
		return api.ConsoleLink{}, fmt.Errorf("make a link for %s: %w", wallet, err)
	}
	if tag.RowsAffected() == 0 {
		return api.ConsoleLink{}, fault.RateLimited.Errorf("this wallet has had %d links; wait ten minutes", mostPerWallet)
	}
	return link, nil
}

// LinkedWallet says whom a token would sign in, and leaves it unused.
func (s Service) LinkedWallet(ctx context.Context, token string) (wallet string, err error) {
	err = s.DB.QueryRow(ctx, `SELECT wallet FROM console_links WHERE secret_hash = $1 AND NOT used AND expires_at > $2`, hash(token), s.Now()).Scan(&wallet)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", errNoLink
	}
	return wallet, err
}

// SignInByLink uses up a token, and returns a session's secret.
func (s Service) SignInByLink(ctx context.Context, token string) (secret string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var wallet string
		err := tx.QueryRow(ctx, `UPDATE console_links SET used = true WHERE secret_hash = $1 AND NOT used AND expires_at > $2 RETURNING wallet`, hash(token), s.Now()).Scan(&wallet)
		if errors.Is(err, pgx.ErrNoRows) {
			return errNoLink
		}
		if err == nil {
			secret, err = s.open(ctx, tx, wallet, token)
		}
		return err
	})
	return secret, err
}
