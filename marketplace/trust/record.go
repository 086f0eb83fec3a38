package trust

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/verify"
)

// record counts a verdict, unless its lease was lost or its version was replaced or removed meanwhile.
// A check that the market's own pacing put off is tried again when the lease ends.
func (s *Service) record(ctx context.Context, r result) error {
	return s.edit(ctx, r.skill, func(e *edit) error {
		held, err := r.endTurn(ctx, e.tx, e.now)
		if err != nil || !held || e.version != r.version || e.removed() || r.verdict.Code == verify.CodeBusy {
			return err
		}
		batch := &pgx.Batch{}
		e.queueHistory(batch, r)
		e.queueContributors(batch, r.verdict)
		if err := e.tx.SendBatch(ctx, batch).Close(); err != nil {
			return fmt.Errorf("record the check of %s: %w", e.id, err)
		}
		e.observe(r.verdict, e.policy.Trust, e.now)
		for i, path := range e.drift {
			// A field's name may hold what PostgreSQL cannot store.
			e.drift[i] = strings.ToValidUTF8(strings.ReplaceAll(path, "\x00", ""), "")
		}
		return nil
	})
}

// queueHistory adds a check, forgets the oldest, and after a pass notes its answer and the times of those that are left.
func (e *edit) queueHistory(batch *pgx.Batch, r result) {
	v := r.verdict
	batch.Queue(`
		WITH added AS (
			INSERT INTO checks (skill, number, version, status, code, drifted, took_ms, checked_at)
			SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, $5, $6, $7 FROM checks WHERE skill = $1 RETURNING number)
		DELETE FROM checks WHERE skill = $1 AND number <= (SELECT number - $8 FROM added)`,
		e.id, e.version, v.Status, v.Code, drifted(v), float64(v.Took)/float64(time.Millisecond), e.now, e.policy.Trust.ChecksKept)
	if v.Status == verify.Passed {
		batch.Queue(`
			UPDATE skills SET answer = $2, (p50_ms, p95_ms) = (
				SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY took_ms), percentile_cont(0.95) WITHIN GROUP (ORDER BY took_ms)
				FROM checks WHERE skill = $1 AND status = 'passed')
			WHERE id = $1`, e.id, r.answer)
	}
}

// queueContributors counts a check for the version's author, and the start of a drift for all who wrote a version.
func (e *edit) queueContributors(batch *pgx.Batch, v verify.Verdict) {
	if drifted(v) && len(e.drift) == 0 {
		batch.Queue(`
			UPDATE contributors SET drifts = drifts + 1 WHERE wallet IN (
				SELECT wallet FROM contributors WHERE wallet IN (SELECT wallet FROM versions WHERE skill = $1) ORDER BY wallet FOR NO KEY UPDATE)`, e.id)
	}
	if v.Status != verify.Inconclusive {
		batch.Queue(`
			UPDATE contributors SET passes = passes + ($2::boolean)::integer, failures = failures + (NOT $2)::integer
			WHERE wallet = (SELECT author FROM skills WHERE id = $1)`, e.id, v.Status == verify.Passed)
	}
}
