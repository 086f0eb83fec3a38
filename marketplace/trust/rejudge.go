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

// A rejudging is one process's pass over the whole catalogue. A listing says whether the release that listed the skill
// took it for a read, and a later release may recognise it as a write. Safety does not depend on this pass, since every
// run judges its skill again before it sends anything. The pass only corrects the listings, including those that never
// fall due for a check.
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
	if unreadable != nil {
		return nil //nolint:nilerr // A skill that cannot be parsed is never run, and must not hold up the others.
	}
	// A POST that may be a search is judged at each check instead, by whether the site's page still shows it to be one.
	isJudgedByChecks := listed.Runnable && verify.MayBeSearch(parsed)
	if !effects.MayWrite(parsed) || isJudgedByChecks {
		return nil
	}
	return s.edit(ctx, listed.ID, func(e *edit) error {
		if e.Version == listed.Version {
			e.MarkAsWrite()
			e.Reassess(e.policy.Trust, e.now)
		}
		return nil
	})
}
