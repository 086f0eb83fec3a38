// Package review takes skills from contributors, and gets each one listed or rejected. It is the only writer of the
// table submissions. Package judge makes the decision, and package catalog stores the version that results.
//
// A submission is stored together with its review's job. A site has one review at a time, and a review's decision
// commits only if the site's skills are still the ones that it compared the submission with.
package review

import (
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

// A Service is what a contributor does with submissions: publish, follow and withdraw them. It never calls a site.
type Service struct {
	DB     *pgxpool.Pool
	Policy policy.Source
	// Jobs only inserts and deletes jobs, so it needs no workers.
	Jobs    *river.Client[pgx.Tx]
	Catalog *catalog.Editor
	Now     func() time.Time
}
