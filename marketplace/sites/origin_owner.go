package sites

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// ParseOrigin reads an origin that somebody typed, and spells it as claims do.
func ParseOrigin(text string) (string, error) {
	if _, err := originScope(text); err != nil {
		return "", err
	}
	of, err := parseScope(text)
	return of.name, err
}

// AsOwner runs act if wallet holds the proven claim that rules an origin. No claim on that site changes meanwhile.
func AsOwner(ctx context.Context, db *pgxpool.Pool, wallet chain.Address, origin string, act func(tx pgx.Tx, site string) error) error {
	of, err := originScope(origin)
	if err != nil {
		return err
	}
	return (&Service{DB: db}).withSiteLock(ctx, of, func(tx pgx.Tx) error {
		var owns bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM ruling_claim($1, $2) WHERE state = 'proven' AND wallet = $3)`,
			of.site, of.name, wallet.String()).Scan(&owns); err != nil {
			return err
		}
		if !owns {
			return fault.Forbidden.Errorf("this wallet is not the proven owner of %s: publish its proof, and verify it", of.name)
		}
		return act(tx, of.site)
	})
}
