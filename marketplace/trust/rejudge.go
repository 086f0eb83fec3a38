package trust

import (
	"context"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify"
)

const rejudgeBatch = 500

// A rejudging is one process's pass over the catalogue. A listing says what the release that listed it
// made of the skill, and a later release may know better. No probe waits for the pass, since each
// run judges its skill for itself: this only brings the listings up to date, those that are never due too.
type rejudging struct {
	sync.Mutex
	// after is the last id that was judged.
	after string
	done  bool
}

type listedSource struct {
	ID       string
	Version  int
	Runnable bool
	Source   []byte
}

// rejudge lists as a write each skill that this release does not take for a read. It calls no site.
func (s *Service) rejudge(ctx context.Context) error {
	pass := &s.rejudging
	pass.Lock()
	defer pass.Unlock()
	for !pass.done {
		rows, _ := s.DB.Query(ctx, `
			SELECT id, version, skills.runnable, source FROM skills JOIN versions ON (skill, number) = (id, version)
			WHERE id > $1 AND NOT writes ORDER BY id LIMIT $2`, pass.after, rejudgeBatch)
		batch, err := pgx.CollectRows(rows, pgx.RowToStructByPos[listedSource])
		if err != nil {
			return fmt.Errorf("read the skills to judge again: %w", err)
		}
		for _, listed := range batch {
			if err := s.rejudgeOne(ctx, listed); err != nil {
				return err
			}
			pass.after = listed.ID
		}
		pass.done = len(batch) < rejudgeBatch
	}
	return nil
}

func (s *Service) rejudgeOne(ctx context.Context, listed listedSource) error {
	parsed, unreadable := skill.Parse(listed.Source)
	// What cannot be read is never run, and a search by POST is judged by the site's page at each check.
	if unreadable != nil || !effects.MayWrite(parsed) || listed.Runnable && verify.MayBeSearch(parsed) {
		return nil //nolint:nilerr // One such skill must not hold up the others.
	}
	return s.edit(ctx, listed.ID, func(e *edit) error {
		if e.Version == listed.Version {
			e.MarkAsWrite()
			e.Reassess(e.policy.Trust, e.now)
		}
		return nil
	})
}
