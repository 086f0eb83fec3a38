// Package catalog keeps the skills that are for sale. A version changes only by being purged,
// replaces a working one only if it is no worse, and goes only to those who own it.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// An Index makes skills findable.
type Index interface {
	// Prepare does the slow part of indexing, and returns the part that commits
	// with the skills' rows. A model that is down is no error.
	Prepare(ctx context.Context, skills ...*skill.Skill) (write func(context.Context, pgx.Tx) error, err error)
}

// Reservations keep a route for the wallet that first brought it, while that wallet's skill is on its way here.
type Reservations interface {
	Reserved(ctx context.Context, offered *skill.Skill, submission string) (bool, error)
}

// A Catalog is the market's skills and the submissions that lead to them.
type Catalog struct {
	DB     *pgxpool.Pool
	Jobs   *river.Client[pgx.Tx]
	Policy policy.Source
	// Prober has no credentials, and a transport that refuses private addresses.
	Prober       *verify.Prober
	Index        Index
	Reservations Reservations
	// Embedder is nil when there is no model.
	Embedder Embedder
	Now      func() time.Time
}

// notFound turns an empty result into a refusal, and names what failed otherwise.
func notFound(err error, subject string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return fault.NotFound.Errorf("there is no %s", subject)
	}
	return fmt.Errorf("read %s: %w", subject, err)
}
