package access

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// An Admin is a wallet that may run the market from the console.
type Admin struct {
	Wallet    string    `json:"wallet"`
	GrantedAt time.Time `json:"granted_at"`
}

// Grant makes wallet an admin, on the record.
func (s Service) Grant(ctx context.Context, wallet chain.Address, by adminlog.By) error {
	return s.changeRole(ctx, wallet, by, "grant admin", "is an admin already", `INSERT INTO admins VALUES ($1, now()) ON CONFLICT DO NOTHING`)
}

// Revoke takes the role away, on the record.
func (s Service) Revoke(ctx context.Context, wallet chain.Address, by adminlog.By) error {
	return s.changeRole(ctx, wallet, by, "revoke admin", "is not an admin", `DELETE FROM admins WHERE wallet = $1`)
}

func (s Service) changeRole(ctx context.Context, wallet chain.Address, by adminlog.By, action, unchanged, change string) error {
	return by.Act(ctx, s.DB, s.Now(), action, wallet.String(), func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, change, wallet.String())
		if err != nil {
			return fmt.Errorf("%s: %w", action, err)
		}
		if tag.RowsAffected() == 0 {
			return fault.Conflict.Errorf("%s %s", wallet, unchanged)
		}
		return nil
	})
}

// Admins lists them, oldest first.
func (s Service) Admins(ctx context.Context) ([]Admin, error) {
	rows, _ := s.DB.Query(ctx, `SELECT wallet, granted_at FROM admins ORDER BY granted_at, wallet`)
	admins, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Admin])
	if err != nil {
		return nil, fmt.Errorf("list the admins: %w", err)
	}
	return admins, nil
}
