package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/skill"
)

// ReviewQueue keeps slow sites from holding up the jobs that move money.
const ReviewQueue = "reviews"

const (
	// reviewTime bounds a review's calls to the site. The lease outlasts it, and ends by itself after a crash.
	reviewTime  = 4 * time.Minute
	reviewLease = reviewTime + 30*time.Second
	// turnDelay is how long a review waits while another has its site.
	turnDelay = time.Second
	busyDelay = 30 * time.Second
	// modelDelay is long, since each try calls the site again.
	modelDelay = 5 * time.Minute
	// reviewAttempts end within about ten minutes.
	reviewAttempts = 5
	reviewFailed   = "the market failed to review it; publish again"
)

// ReviewArgs is the job that lists or rejects a submission.
type ReviewArgs struct {
	Submission string `json:"submission"`
}

// Kind implements river.JobArgs.
func (ReviewArgs) Kind() string { return "review_submission" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (ReviewArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: ReviewQueue, MaxAttempts: reviewAttempts}
}

type submission struct {
	review.Submission
	id string
	// target is the id that was asked for.
	target  string
	caveats []string
}

// Review lists or rejects a pending submission. A site has one review at a
// time, so that it takes one worker however slow it is.
func (c *Catalog) Review(ctx context.Context, job *river.Job[ReviewArgs]) error {
	s, err := c.pending(ctx, job.Args.Submission)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read submission %s: %w", job.Args.Submission, err)
	}
	var until time.Time
	err = c.DB.QueryRow(ctx, `
		UPDATE sites SET reviewing_until = now() + $2 WHERE site = $1 AND coalesce(reviewing_until < now(), true)
		RETURNING reviewing_until`, s.Skill.Site, reviewLease).Scan(&until)
	if errors.Is(err, pgx.ErrNoRows) {
		return river.JobSnooze(turnDelay)
	}
	if err == nil {
		err = c.changeSite(ctx, s.Skill.Site, func(ctx context.Context) (commit, error) { return c.planReview(ctx, s) })
		_, released := c.DB.Exec(context.WithoutCancel(ctx), `UPDATE sites SET reviewing_until = NULL WHERE site = $1 AND reviewing_until = $2`, s.Skill.Site, until)
		err = errors.Join(err, released)
	}
	if _, snoozed := errors.AsType[*river.JobSnoozeError](err); err != nil && !snoozed && job.Attempt >= reviewAttempts {
		_, failure := c.DB.Exec(context.WithoutCancel(ctx), `
			UPDATE submissions SET state = 'rejected', reason = $2 WHERE id = $1 AND state = 'pending'`, s.id, reviewFailed)
		err = errors.Join(err, failure)
	}
	if err != nil {
		return fmt.Errorf("review submission %s: %w", s.id, err)
	}
	return nil
}

func (c *Catalog) pending(ctx context.Context, id string) (submission, error) {
	s := submission{id: id}
	var source []byte
	err := c.DB.QueryRow(ctx, `SELECT wallet, target, source, probe, error_probes, unverified, caveats FROM submissions WHERE id = $1 AND state = 'pending'`, id).
		Scan(&s.Wallet, &s.target, &source, &s.Probe, &s.ErrorProbes, &s.Unverified, &s.caveats)
	if err == nil {
		s.Skill, err = skill.Parse(source)
	}
	return s, err
}

func (c *Catalog) planReview(ctx context.Context, s submission) (commit, error) {
	s, err := c.awayFromPurgedID(ctx, s)
	if err != nil {
		return nil, err
	}
	target, others, err := c.neighbours(ctx, s)
	if err != nil {
		return nil, err
	}
	purged, err := c.purgedTraces(ctx, s.Skill)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, reviewTime)
	defer cancel()
	decision := review.Decide(limited, c.Prober, s.Submission, target, others, purged)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if decision.Postponed {
		return nil, river.JobSnooze(busyDelay)
	}
	if limited.Err() != nil {
		decision = review.Decision{Skill: s.target, Rejected: true, Reason: fmt.Sprintf("the site was too slow to review the skill within %s", reviewTime)}
	}
	if decision.Founding && !decision.Rejected {
		if reserved, err := c.Reservations.Reserved(ctx, s.Skill, s.id); err != nil {
			return nil, err
		} else if reserved {
			decision = review.Decision{Skill: s.target, Rejected: true, Reason: "another wallet has delivered this route for a bounty; publish again when that has closed"}
		}
	}
	s.caveats = slices.Concat(s.caveats, decision.Caveats)
	accept, err := c.planAcceptance(ctx, s, decision)
	return func(ctx context.Context, tx pgx.Tx) error {
		state := api.SubmissionListed
		if decision.Rejected {
			state = api.SubmissionRejected
		}
		tag, err := tx.Exec(ctx, `UPDATE submissions SET state = $2, skill = $3, reason = $4, caveats = coalesce($5::text[], '{}') WHERE id = $1 AND state = 'pending'`,
			s.id, state, decision.Skill, decision.Reason, s.caveats)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		return accept(ctx, tx)
	}, err
}

func (c *Catalog) planAcceptance(ctx context.Context, s submission, d review.Decision) (commit, error) {
	current, err := c.Policy.Current(ctx)
	switch {
	case err != nil || d.Rejected:
		return inTurn(), err
	case d.Version == nil:
		return func(ctx context.Context, tx pgx.Tx) error {
			return renewProbe(ctx, tx, d.Skill, d.Pass, current, c.Now())
		}, nil
	}
	v := version{Skill: d.Version, submission: s.id, wallet: s.Wallet, caveats: s.caveats, repair: d.Repair}
	credit, err := c.planCredits(ctx, &v, d, current.Attribution)
	if err != nil {
		return nil, err
	}
	index, err := c.Index.Prepare(ctx, v.Skill)
	return inTurn(func(ctx context.Context, tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, `
			UPDATE submissions SET version = (SELECT coalesce(max(number), 0) + 1 FROM versions WHERE skill = $2)
			WHERE id = $1 RETURNING version`, s.id, v.ID).Scan(&v.number); err != nil {
			return err
		}
		return v.add(ctx, tx, d.Pass, current, c.Now())
	}, credit, index), err
}
