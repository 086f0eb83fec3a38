package auth

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// An Admin is a wallet that may run the market from the console.
type Admin struct {
	Wallet    string    `json:"wallet"`
	GrantedAt time.Time `json:"granted_at"`
}

// Admins keeps the console's copy of the signer's list of admins. Every change is in the admin log. A wallet that is
// only in the copy can approve no order, and the audit names it.
type Admins struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

// Grant adds wallet to the copy.
func (a Admins) Grant(ctx context.Context, wallet chain.Address, by adminlog.By) error {
	return a.changeRole(ctx, wallet, by, "grant admin", "is an admin already",
		`INSERT INTO admins VALUES ($1, now()) ON CONFLICT DO NOTHING`)
}

// Revoke takes wallet out of the copy.
func (a Admins) Revoke(ctx context.Context, wallet chain.Address, by adminlog.By) error {
	return a.changeRole(ctx, wallet, by, "revoke admin", "is not an admin", `DELETE FROM admins WHERE wallet = $1`)
}

// changeRole runs statement, and refuses with ifUnchanged if it changes no row.
func (a Admins) changeRole(ctx context.Context, wallet chain.Address, by adminlog.By, action, ifUnchanged, statement string) error {
	return by.Act(ctx, a.DB, a.Now(), action, wallet.String(), func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, statement, wallet.String())
		if err != nil {
			return fmt.Errorf("%s: %w", action, err)
		}
		if tag.RowsAffected() == 0 {
			return fault.Conflict.Errorf("%s %s", wallet, ifUnchanged)
		}
		return nil
	})
}

// Wallets returns the admins' wallets, oldest first.
func (a Admins) Wallets(ctx context.Context) ([]chain.Address, error) {
	rows, _ := a.DB.Query(ctx, `SELECT wallet FROM admins ORDER BY granted_at, wallet`)
	wallets, err := pgx.CollectRows(rows, pgx.RowTo[chain.Address])
	if err != nil {
		return nil, fmt.Errorf("list the admins: %w", err)
	}
	return wallets, nil
}

// MirrorAdmins makes the list the same as the signer's, in the transaction that stores a new statement. A signer with
// no admins has yet to be given the market's, which are left as they are.
func MirrorAdmins(ctx context.Context, tx pgx.Tx, admins []chain.Address, now time.Time) error {
	if len(admins) == 0 {
		return nil
	}
	wallets := make([]string, len(admins))
	for i, admin := range admins {
		wallets[i] = admin.String()
	}
	rows, _ := tx.Query(ctx, `
		WITH revoked AS (DELETE FROM admins WHERE wallet <> ALL($1) RETURNING wallet),
			granted AS (INSERT INTO admins SELECT unnest($1::text[]), $2 ON CONFLICT DO NOTHING RETURNING wallet)
		SELECT 'revoke admin', wallet FROM revoked UNION ALL SELECT 'grant admin', wallet FROM granted`, wallets, now)
	changes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Action, Wallet string }])
	if err != nil {
		return fmt.Errorf("copy the signer's admins: %w", err)
	}
	for _, change := range changes {
		if err := adminlog.Append(ctx, tx, adminlog.Entry{
			Actor: "signer", Action: change.Action, Subject: change.Wallet, Reason: "The signer's statement says so.", At: now,
		}); err != nil {
			return err
		}
	}
	return nil
}

// List returns the admins, oldest first.
func (a Admins) List(ctx context.Context) ([]Admin, error) {
	rows, _ := a.DB.Query(ctx, `SELECT wallet, granted_at FROM admins ORDER BY granted_at, wallet`)
	admins, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Admin])
	if err != nil {
		return nil, fmt.Errorf("list the admins: %w", err)
	}
	return admins, nil
}
