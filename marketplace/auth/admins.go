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

// Admins keeps the list of admins. Every change is in the admin log.
type Admins struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

// Grant makes wallet an admin.
func (a Admins) Grant(ctx context.Context, wallet chain.Address, by adminlog.By) error {
	return a.changeRole(ctx, wallet, by, "grant admin", "is an admin already",
		`INSERT INTO admins VALUES ($1, now()) ON CONFLICT DO NOTHING`)
}

// Revoke takes the role away.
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

// List returns the admins, oldest first.
func (a Admins) List(ctx context.Context) ([]Admin, error) {
	rows, _ := a.DB.Query(ctx, `SELECT wallet, granted_at FROM admins ORDER BY granted_at, wallet`)
	admins, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Admin])
	if err != nil {
		return nil, fmt.Errorf("list the admins: %w", err)
	}
	return admins, nil
}
