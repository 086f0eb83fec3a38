package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// ReviewQueue keeps slow sites from holding up the jobs that move money.
const ReviewQueue = "verify"

// ReviewArgs is the job that lists or rejects a submission.
type ReviewArgs struct {
	Submission string `json:"submission"`
}

// Kind implements river.JobArgs.
func (ReviewArgs) Kind() string { return "review_submission" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (ReviewArgs) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: ReviewQueue} }

type submission struct {
	id, wallet string
	source     []byte
	probe      map[string]string
	skill      *skill.Skill
}

// Review runs a pending submission's probe against its site.
func (c *Catalog) Review(ctx context.Context, job *river.Job[ReviewArgs]) error {
	s := submission{id: job.Args.Submission}
	err := c.DB.QueryRow(ctx, `SELECT wallet, source, probe FROM submissions WHERE id = $1 AND state = 'pending'`, s.id).Scan(&s.wallet, &s.source, &s.probe)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err == nil {
		s.skill, err = skill.Parse(s.source)
	}
	if err != nil {
		return fmt.Errorf("read submission %s: %w", s.id, err)
	}
	verdict := c.Prober.Gate(ctx, s.skill, s.probe)
	current, err := c.Policy.Current(ctx)
	if err != nil {
		return err
	}
	index, err := c.Index.Prepare(ctx, s.skill)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, c.DB, func(tx pgx.Tx) error {
		state, reason := api.SubmissionRejected, "the probe did not pass: "+verdict.Reason
		if verdict.Outcome == verify.Passed {
			state, reason = api.SubmissionListed, ""
			v := version{Skill: s.skill, number: 1, submission: s.id, wallet: s.wallet, probes: []map[string]string{s.probe}, passed: &pass{took: verdict.Took}}
			if err := errors.Join(v.add(ctx, tx, current, c.Now()), index(ctx, tx)); err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, `UPDATE submissions SET state = $2, reason = $3 WHERE id = $1 AND state = 'pending'`, s.id, state, reason)
		return err
	})
}
