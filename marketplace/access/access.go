// Package access says who is at the console. A person is a wallet that has
// signed, and an admin is a wallet that the operator has named. There are no passwords.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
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
	// mostPerWallet bounds one wallet's sessions, and its unused links.
	mostPerWallet = 50
)

// A Service keeps sessions, links and admins.
type Service struct {
	DB        *pgxpool.Pool
	PublicURL string
	// Keys sign challenges. The first signs, and any verifies.
	Keys [][]byte
	Now  func() time.Time
	// Signatures is needed only to sign in by signature.
	Signatures chain.Verifier
}

// A Person is a signed-in wallet.
type Person struct {
	Wallet chain.Address
	Admin  bool
}

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Person returns whose session secret is, or nil. The role is read each time, so a revocation counts at once.
func (s Service) Person(ctx context.Context, secret string) (*Person, error) {
	var p Person
	err := s.DB.QueryRow(ctx, `
		SELECT wallet, wallet IN (SELECT wallet FROM admins) FROM console_sessions
		WHERE secret_hash = $1 AND NOT ended AND expires_at > $2`, hash(secret), s.Now()).Scan(&p.Wallet, &p.Admin)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read a session: %w", err)
	}
	return &p, nil
}

// open starts a session, unless proof has started one.
func (s Service) open(ctx context.Context, tx pgx.Tx, wallet, proof string) (secret string, _ error) {
	secret = rand.Text()
	tag, err := tx.Exec(ctx, `
		INSERT INTO console_sessions (secret_hash, wallet, proof, expires_at) SELECT $1, $2, $3, $4
		WHERE (SELECT count(*) FROM console_sessions WHERE wallet = $2 AND expires_at > $5) < $6 ON CONFLICT DO NOTHING`,
		hash(secret), wallet, hash(proof), s.Now().Add(SessionLifetime), s.Now(), mostPerWallet)
	if err != nil {
		return "", fmt.Errorf("open a session: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return "", fault.Conflict.Errorf("this proof has been used, or the wallet has signed in %d times in 12 hours", mostPerWallet)
	}
	return secret, nil
}

// SignOut ends a session.
func (s Service) SignOut(ctx context.Context, secret string) error {
	if _, err := s.DB.Exec(ctx, `UPDATE console_sessions SET ended = true WHERE secret_hash = $1`, hash(secret)); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	return nil
}

// Prune removes the sessions and links that have expired.
func (s Service) Prune(ctx context.Context) error {
	if _, err := s.DB.Exec(ctx, `
		WITH links AS (DELETE FROM console_links WHERE expires_at <= $1)
		DELETE FROM console_sessions WHERE expires_at <= $1`, s.Now()); err != nil {
		return fmt.Errorf("prune sessions: %w", err)
	}
	return nil
}
