// Package products files skills under the software that their sites run. It is the only writer of the tables filings and
// installation_checks, which package catalog reads.
//
// A product has no owner. It is the skills whose fingerprints have one name and are alike, and each skill keeps its own
// fingerprint. So whoever publishes first decides nothing for those who come later.
package products

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
)

// A Service files skills, and finds their products' installations.
type Service struct {
	DB *pgxpool.Pool
	// Look reads an installation's front page as a guest.
	Look func(ctx context.Context, address string) (product.Sighting, error)
	Now  func() time.Time

	sightings sightings
}

// vouchedGrounds is SQL for the origins of the proving grounds that an admin has vouched for.
const vouchedGrounds = `(` + grounds.Vouched + `)`

// newID holds nothing of the name, which a purge would otherwise have to find in other people's listings.
func newID(p skill.Product) string {
	return fmt.Sprintf("p_%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", p.Name, p.Marks)))
}

// ForgetPurged deletes the filings of the skills' purged versions, and with them their checks on each installation.
func ForgetPurged(ctx context.Context, tx pgx.Tx, skills []string) error {
	if _, err := tx.Exec(ctx, `
		DELETE FROM filings USING versions
		WHERE filings.skill = ANY($1) AND (versions.skill, number) = (filings.skill, version) AND purged_at IS NOT NULL`,
		skills); err != nil {
		return fmt.Errorf("erase the filings of purged versions: %w", err)
	}
	return nil
}
