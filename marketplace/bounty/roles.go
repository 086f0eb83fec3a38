package bounty

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Publisher takes skills into the catalogue. review.Service is one.
type Publisher interface {
	// Vet refuses a skill that Publish would refuse, and stores nothing.
	Vet(ctx context.Context, wallet chain.Address, request api.PublishRequest) error
	Publish(ctx context.Context, wallet chain.Address, request api.PublishRequest) (api.Submission, error)
}

// Config is what the roles depend on. The Board needs only DB. The Admins need only DB, Policy and Now, and
// Prober if they replay.
type Config struct {
	DB     *pgxpool.Pool
	Policy policy.Source
	Now    func() time.Time
	// Jobs only inserts jobs, so it needs no workers.
	Jobs      *river.Client[pgx.Tx]
	Publisher Publisher
	// Prober has no credentials, and a transport that refuses private addresses.
	Prober *verify.Prober
	// Signatures checks validators' verdicts.
	Signatures chain.Verifier
}

// Roles are the use cases of bounties, by who calls them. Give a handler or a page only the role that it serves.
type Roles struct {
	Board      *Board
	Requesters *Requesters
	Workers    *Workers
	Validators *Validators
	Admins     *Admins
	Checker    *Checker
	Scheduler  *Scheduler
}

// New gives each role the part of config that it needs.
func New(config Config) Roles {
	s := store{db: config.DB, policy: config.Policy, now: config.Now}
	return Roles{
		Board:      &Board{db: config.DB},
		Requesters: &Requesters{store: s, prober: config.Prober},
		Workers:    &Workers{store: s, jobs: config.Jobs, prober: config.Prober, publisher: config.Publisher},
		Validators: &Validators{store: s, signatures: config.Signatures},
		Admins:     &Admins{store: s, prober: config.Prober},
		Checker:    &Checker{store: s, prober: config.Prober},
		Scheduler:  &Scheduler{store: s, jobs: config.Jobs, publisher: config.Publisher},
	}
}
