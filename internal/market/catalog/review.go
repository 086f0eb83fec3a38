package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"
	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// ReviewQueue keeps slow sites from holding up the jobs that move money.
const ReviewQueue = "verify"

// startingReliability is where a skill begins after its first pass.
const startingReliability = 0.8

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
	verdict := verify.Probe(ctx, c.Runner, s.skill, s.probe)
	if err := ctx.Err(); err != nil {
		return err
	}
	var embedding *pgvector.Vector
	if verdict.Outcome == verify.Passed && c.Embedder != nil {
		vectors, err := c.Embedder.Embed(ctx, s.skill.Description)
		if err != nil {
			return fmt.Errorf("embed submission %s: %w", s.id, err)
		}
		embedding = new(pgvector.NewVector(vectors[0]))
	}
	return pgx.BeginFunc(ctx, c.DB, func(tx pgx.Tx) error {
		state, reason := api.SubmissionRejected, "the probe did not pass: "+verdict.Reason
		if verdict.Outcome == verify.Passed {
			if state, reason, err = list(ctx, tx, s, embedding, c.Now()); err != nil {
				return fmt.Errorf("list submission %s: %w", s.id, err)
			}
		}
		_, err := tx.Exec(ctx, `UPDATE submissions SET state = $2, reason = $3 WHERE id = $1 AND state = 'pending'`, s.id, state, reason)
		return err
	})
}

func list(ctx context.Context, tx pgx.Tx, s submission, embedding *pgvector.Vector, now time.Time) (api.SubmissionState, string, error) {
	k := s.skill
	rediscovery := pricing.Estimate(pricing.Shape{Steps: len(k.Steps), Inputs: len(k.Inputs), Login: k.NeedsLogin()})
	tag, err := tx.Exec(ctx, `
		INSERT INTO skills (id, site, name, description, inputs, digest, source, probe, writes, needs_login, publisher,
			rediscovery, reliability, passes, verified_at, listed_at, words, embedding)
		VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce($8::json, '{}'), $9, $10, $11, $12, $13, 1, $14, $14, to_tsvector('english', $4), $15)
		ON CONFLICT DO NOTHING`,
		k.ID, k.Site, k.Name, k.Description, append([]skill.Input{}, k.Inputs...), k.Digest(), s.source, s.probe, k.Writes(), k.NeedsLogin(), s.wallet,
		rediscovery.Total, startingReliability, now, embedding)
	if err != nil || tag.RowsAffected() == 0 {
		return api.SubmissionRejected, "the skill is already listed", err
	}
	return api.SubmissionListed, "", nil
}
