package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/skill"
)

// readable leaves out the ranked skills whose format is newer than the caller reads, and counts them. It keeps those
// that are the caller's only hope: all of them if there is nothing else, or else one that alone surely fits. A caller
// may ignore a search's message, but it cannot miss the refusal of an install, which says to upgrade and costs nothing.
func (s *Service) readable(ctx context.Context, ranked []candidate, reads int) (_ []candidate, tooNew int, _ error) {
	if reads == 0 || reads >= skill.FormatNumber(skill.NewestFormat) || len(ranked) == 0 {
		return ranked, 0, nil
	}
	ids := make([]string, len(ranked))
	for i, c := range ranked {
		ids[i] = c.skill
	}
	newer, err := collect(ctx, s.DB, pgx.RowTo[string],
		`SELECT id FROM skills WHERE id = ANY($1) AND `+catalog.CurrentFormat+` > $2`, ids, reads)
	if err != nil {
		return nil, 0, fmt.Errorf("read the results' formats: %w", err)
	}
	isNewer := func(c candidate) bool { return slices.Contains(newer, c.skill) }
	if len(newer) == len(ranked) {
		return ranked, len(newer), nil
	}
	readsSureFit := slices.ContainsFunc(ranked, func(c candidate) bool { return c.sure() && !isNewer(c) })
	return slices.DeleteFunc(ranked, func(c candidate) bool { return isNewer(c) && (readsSureFit || !c.sure()) }), len(newer), nil
}

// markUnvouched shows a caller that reads only wayfare/v1 a skill that signs in or writes as unverified, unless an admin
// vouches for its ground. Such a caller knows nothing of grounds, and buys unasked a read in any other state.
func markUnvouched(results []api.Result, reads int) {
	for i, r := range results {
		if reads == 1 && (r.NeedsLogin || r.Writes) && r.Ground != nil && !r.Ground.Vouched {
			health := &results[i].Health
			health.State, health.Reason = api.SkillUnverified, "it has passed only on a ground that no admin has vouched for"
		}
	}
}

func tooNewMessage(count int) string {
	return fmt.Sprintf("Some skills that were found (%d) are in a newer format than this caller reads. %s.",
		count, catalog.HowToRead(skill.FormatNumber(skill.NewestFormat)))
}
