package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	// SessionLifetime runs from signing in.
	SessionLifetime = 12 * time.Hour
	// maxPerWallet bounds both a wallet's unexpired sessions and its unexpired sign-in links.
	maxPerWallet = 50
)

// Sessions signs people in to the console, by a wallet's signature or by a link that works once.
type Sessions struct {
	DB        *pgxpool.Pool
	PublicURL string
	// ChallengeKeys are the HMAC keys of challenges. The first makes new ones, and all are accepted.
	ChallengeKeys [][]byte
	Now           func() time.Time
	// Signatures is needed only to sign in by signature.
	Signatures chain.Verifier
}

// A Person is a signed-in wallet.
type Person struct {
	Wallet chain.Address
	Admin  bool
}

// Person returns the person whose session has this secret, or nil. The admin role is read on every call, so that
// revoking it also affects the sessions that are open.
func (s Sessions) Person(ctx context.Context, secret string) (*Person, error) {
	var p Person
	err := s.DB.QueryRow(ctx, `
		SELECT wallet, wallet IN (SELECT wallet FROM admins) FROM console_sessions
		WHERE secret_hash = $1 AND NOT ended AND expires_at > $2`, hashSecret(secret), s.Now()).Scan(&p.Wallet, &p.Admin)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read a session: %w", err)
	}
	return &p, nil
}

// open starts a session. proof is the signed challenge or the link's token, and can start only one session.
func (s Sessions) open(ctx context.Context, tx pgx.Tx, wallet, proof string) (secret string, _ error) {
	secret = rand.Text()
	tag, err := tx.Exec(ctx, `
		INSERT INTO console_sessions (secret_hash, wallet, proof, expires_at) SELECT $1, $2, $3, $4
		WHERE (SELECT count(*) FROM console_sessions WHERE wallet = $2 AND expires_at > $5) < $6 ON CONFLICT DO NOTHING`,
		hashSecret(secret), wallet, hashSecret(proof), s.Now().Add(SessionLifetime), s.Now(), maxPerWallet)
	if err != nil {
		return "", fmt.Errorf("open a session: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return "", fault.Conflict.Errorf(
			"this proof has been used, or the wallet has signed in %d times in 12 hours", maxPerWallet)
	}
	return secret, nil
}

// SignOut ends a session.
func (s Sessions) SignOut(ctx context.Context, secret string) error {
	if _, err := s.DB.Exec(ctx, `UPDATE console_sessions SET ended = true WHERE secret_hash = $1`, hashSecret(secret)); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	return nil
}

// Prune removes the sessions and links that have expired.
func (s Sessions) Prune(ctx context.Context) error {
	if _, err := s.DB.Exec(ctx, `
		WITH links AS (DELETE FROM console_links WHERE expires_at <= $1)
		DELETE FROM console_sessions WHERE expires_at <= $1`, s.Now()); err != nil {
		return fmt.Errorf("prune sessions: %w", err)
	}
	return nil
}
