package rig

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// fixCharges makes gas free and gives payouts fixed charges, so that a scenario can tell each transfer by its amount.
func (r *Rig) fixCharges(ctx context.Context) error {
	if r.config.RealCharges {
		return nil
	}
	db, err := marketplace.Connect(ctx, r.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := migrations.Up(ctx, db); err != nil {
		return err
	}
	rules := policy.Default()
	rules.Payouts = policy.Payouts{Minimum: usdc.Dollar, SmallCharge: 2_000, OpeningCharge: 25 * usdc.Cent}
	if err := policy.NewStore(db, time.Now).Seed(ctx, rules); err != nil {
		return err
	}
	return gas.Store{DB: db, Now: time.Now}.Pin(ctx, solana.Devnet.ID, 0)
}
