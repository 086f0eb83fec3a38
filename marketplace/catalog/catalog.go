// Package catalog keeps the versions of skills, their routes, and the credit that contributors have earned for them. A
// Catalog reads those, and an Editor changes them.
//
// A stored version changes only by being purged. Its source goes only to wallets that own the skill.
package catalog

import (
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// A Catalog reads the market's skills. It changes nothing.
type Catalog struct {
	DB  *pgxpool.Pool
	Now func() time.Time

	products keptProducts
}

// notFound turns pgx.ErrNoRows into a refusal that names the subject. It wraps any other error.
func notFound(err error, subject string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return fault.NotFound.Errorf("there is no %s", subject)
	}
	return fmt.Errorf("read %s: %w", subject, err)
}
