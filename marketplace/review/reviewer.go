package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/products"
	"github.com/wayfare-market/wayfare/marketplace/review/judge"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// Queue is the reviews' own River queue, so that slow sites do not hold up the jobs that move money.
const Queue = "reviews"

const (
	// reviewTime bounds a review's calls to the site. The lease on the site lasts longer, and ends by itself after a
	// crash.
	reviewTime  = 4 * time.Minute
	reviewLease = reviewTime + 30*time.Second
	// leaseDelay is how long a review waits when another review has its site's lease.
	leaseDelay = time.Second
	// busyDelay is how long a review waits when the market's pacing had no room for its requests.
	busyDelay = 30 * time.Second
	// modelDelay is how long a review waits when the embedding model is down. It is long, since each try calls the site
	// again.
	modelDelay = 5 * time.Minute
	// With River's back-off, this many attempts are over within about ten minutes.
	reviewAttempts = 5
	reviewFailed   = "the market failed to review it; publish again"
)

// Args is the job that lists or rejects a submission.
type Args struct {
	Submission string `json:"submission"`
}

// Kind implements river.JobArgs.
func (Args) Kind() string { return "review_submission" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Args) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: Queue, MaxAttempts: reviewAttempts}
}

type submission struct {
	judge.Submission
	id string
	// target is the id of the skill that the submission asks to become a version of.
	target  string
	caveats []string
}

func (s submission) rejected(reason string) judge.Decision {
	return judge.Decision{Skill: s.target, Rejected: true, Reason: reason}
}

// Reservations keep a route for the wallet that delivered it for a bounty, until that wallet's skill is listed.
type Reservations interface {
	Reserved(ctx context.Context, offered *skill.Skill, submission string) (bool, error)
}

// A Reviewer runs the jobs that review submissions.
type Reviewer struct {
	DB      *pgxpool.Pool
	Catalog *catalog.Editor
	// Prober has no credentials, and a transport that refuses private addresses.
	Prober       *verify.Prober
	Reservations Reservations
	Products     *products.Service
}

// Review lists or rejects a pending submission. A site has one review at a time, so a slow site occupies only one of
// the queue's workers.
func (r *Reviewer) Review(ctx context.Context, job *river.Job[Args]) error {
	s, err := r.pending(ctx, job.Args.Submission)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read submission %s: %w", job.Args.Submission, err)
	}
	err = catalog.WithReviewLease(ctx, r.DB, s.Skill.Site, reviewLease, func() error {
		return catalog.ChangeSite(ctx, r.DB, s.Skill.Site, func(ctx context.Context) (catalog.Commit, error) {
			return r.planReview(ctx, s)
		})
	})
	if errors.Is(err, catalog.ErrSiteLeased) {
		return river.JobSnooze(leaseDelay)
	}
	_, snoozed := errors.AsType[*river.JobSnoozeError](err)
	if failedForGood := err != nil && !snoozed && job.Attempt >= reviewAttempts; failedForGood {
		_, failure := r.DB.Exec(context.WithoutCancel(ctx), `
			UPDATE submissions SET state = 'rejected', reason = $2 WHERE id = $1 AND state = 'pending'`, s.id, reviewFailed)
		err = errors.Join(err, failure)
	}
	if err != nil {
		return fmt.Errorf("review submission %s: %w", s.id, err)
	}
	return nil
}

func (r *Reviewer) pending(ctx context.Context, id string) (submission, error) {
	s := submission{id: id}
	var source []byte
	err := r.DB.QueryRow(ctx, `
		SELECT wallet, target, source, probe, error_probes, unverified, caveats FROM submissions
		WHERE id = $1 AND state = 'pending'`, id).
		Scan(&s.Wallet, &s.target, &source, &s.Probe, &s.ErrorProbes, &s.Unverified, &s.caveats)
	if err == nil {
		s.Skill, err = skill.Parse(source)
	}
	return s, err
}

// planReview runs the submission against its site, and returns the Commit that records the decision. That Commit does
// nothing if the submission was withdrawn or purged meanwhile.
func (r *Reviewer) planReview(ctx context.Context, s submission) (catalog.Commit, error) {
	s, err := r.avoidPurgedID(ctx, s)
	if err != nil {
		return nil, err
	}
	target, others, err := r.neighbours(ctx, s)
	if err != nil {
		return nil, err
	}
	purged, err := r.purgedTraces(ctx, s.Skill)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, reviewTime)
	defer cancel()
	decision := judge.Decide(limited, r.Prober, s.Submission, target, others, purged)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if decision.Postponed {
		return nil, river.JobSnooze(busyDelay)
	}
	if limited.Err() != nil {
		decision = s.rejected(fmt.Sprintf("the site was too slow to review the skill within %s", reviewTime))
	}
	if decision.Founding && !decision.Rejected {
		if reserved, err := r.Reservations.Reserved(ctx, s.Skill, s.id); err != nil {
			return nil, err
		} else if reserved {
			decision = s.rejected("another wallet has delivered this route for a bounty; publish again when that has closed")
		}
	}
	decision, file, err := r.planFiling(ctx, s, decision)
	if err != nil {
		return nil, err
	}
	s.caveats = slices.Concat(s.caveats, decision.Caveats)
	accept, err := r.planAcceptance(ctx, s, decision, file)
	return func(ctx context.Context, tx pgx.Tx) error {
		state := api.SubmissionListed
		if decision.Rejected {
			state = api.SubmissionRejected
		}
		tag, err := tx.Exec(ctx, `
			UPDATE submissions SET state = $2, skill = $3, reason = $4, caveats = coalesce($5::text[], '{}')
			WHERE id = $1 AND state = 'pending'`,
			s.id, state, decision.Skill, decision.Reason, s.caveats)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		return accept(ctx, tx)
	}, err
}

// planAcceptance returns the change to the catalogue that a decision calls for.
func (r *Reviewer) planAcceptance(ctx context.Context, s submission, d judge.Decision, file numbered) (catalog.Commit, error) {
	if d.Rejected {
		return catalog.InOrder(), nil
	}
	var pass *listing.Pass
	if d.Pass != nil {
		pass = &listing.Pass{Probe: d.Pass.Probe, Answer: d.Pass.Answer, Took: d.Pass.Took}
	}
	if d.Version == nil {
		return r.Catalog.PlanProbe(ctx, d.Skill, *pass)
	}
	v := catalog.NewVersion{
		Skill: d.Version, Submission: s.id, Author: s.Wallet, Caveats: s.caveats,
		Pass: pass, Repair: d.Repair, Founding: d.Founding,
	}
	for _, addition := range d.Additions {
		v.Additions = append(v.Additions, catalog.Addition(addition))
	}
	addAs, err := r.Catalog.PlanVersion(ctx, v)
	if errors.Is(err, catalog.ErrModelDown) {
		err = errors.Join(err, river.JobSnooze(modelDelay))
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, tx pgx.Tx) error {
		var number int
		if err := tx.QueryRow(ctx, `
			UPDATE submissions SET version = (SELECT coalesce(max(number), 0) + 1 FROM versions WHERE skill = $2)
			WHERE id = $1 RETURNING version`, s.id, v.ID).Scan(&number); err != nil {
			return err
		}
		return catalog.InOrder(file(number), addAs(number))(ctx, tx)
	}, nil
}
