package trust

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/verify"
)

// record counts the verdict of a check. It drops the verdict if the site's lease ran out, or if the version was replaced
// or removed during the check. It also drops one that only says that the market's own pacing put the check off: that
// skill falls due again when the lease would have ended.
func (s *Service) record(ctx context.Context, r result) error {
	return s.edit(ctx, r.skill.ID, func(e *edit) error {
		heldLease, err := r.endTurn(ctx, e.tx, e.now)
		if err != nil {
			return err
		}
		outdated := e.Version != r.skill.Version || e.State().Removed()
		if !heldLease || outdated || r.verdict.Code == verify.CodeBusy {
			return nil
		}
		if err := e.addCheck(ctx, r.verdict); err != nil {
			return err
		}
		if err := e.RecordCheck(ctx, r.verdict, r.answer); err != nil {
			return err
		}
		if r.skill.Filed {
			if err := e.addInstallationChecks(ctx, r.installations); err != nil {
				return err
			}
		}
		e.Observe(r.verdict, e.policy.Trust, e.now)
		return nil
	})
}

// addCheck adds a check to the skill's history, and deletes the checks beyond the number that the policy keeps.
func (e *edit) addCheck(ctx context.Context, v verify.Verdict) error {
	tookMS := float64(v.Took) / float64(time.Millisecond)
	if _, err := e.tx.Exec(ctx, `
		WITH added AS (
			INSERT INTO checks (skill, number, version, status, code, drifted, took_ms, checked_at)
			SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, $5, $6, $7 FROM checks WHERE skill = $1 RETURNING number)
		DELETE FROM checks WHERE skill = $1 AND number <= (SELECT number - $8 FROM added)`,
		e.ID, e.Version, v.Status, v.Code, listing.ShowsDrift(v), tookMS, e.now, e.policy.Trust.ChecksKept); err != nil {
		return fmt.Errorf("record the check of %s: %w", e.ID, err)
	}
	return nil
}
