package purge

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// A delivery is a closed bounty's copy of a skill.
type delivery struct {
	api.Copy
	site string
	// owed is set if its requester has paid for it, and has yet to collect it.
	owed bool
}

// deliveries returns the closed bounties' copies of the chosen submissions. If the order names a whole skill, it adds
// that skill's deliveries that never became a submission, such as one whose bounty was refunded.
func (o order) deliveries(ctx context.Context, db *pgxpool.Pool, chosen []content) (found []delivery, _ error) {
	var submissions []string
	for _, c := range chosen {
		submissions = append(submissions, c.Submission)
	}
	namesWholeSkill := o.Skill != "" && len(o.Versions) == 0
	// A delivered skill's id is stored only inside its source. The query narrows the rows to those that contain the
	// id's bytes, and parsing each source then decides.
	rows, _ := db.Query(ctx, `
		SELECT DISTINCT ON (b.id) b.id, coalesce(s.skill, ''), b.worker, b.site, b.state = 'paid' AND NOT b.collected, b.source
		FROM bounties b LEFT JOIN submissions s
			ON s.id = ANY($1) AND s.wallet = b.worker AND (b.submission = s.id OR b.source = s.source)
		WHERE b.source IS NOT NULL AND b.closed_at IS NOT NULL AND $2 IN ('', b.worker)
			AND (s.id IS NOT NULL OR $3 AND position($4::bytea IN b.source) > 0)
		ORDER BY b.id`, submissions, o.wallet, namesWholeSkill, []byte(o.Skill))
	var d delivery
	var source []byte
	if _, err := pgx.ForEachRow(rows, []any{&d.Bounty, &d.Skill, &d.Contributor, &d.site, &d.owed, &source}, func() error {
		if d.Skill == "" {
			delivered, err := skill.Parse(source)
			if err != nil || delivered.ID != o.Skill {
				return err
			}
			d.Skill = delivered.ID
		}
		found = append(found, d)
		return nil
	}); err != nil {
		return nil, fmt.Errorf("find the bounties that it was delivered for: %w", err)
	}
	return found, nil
}

// planDeliveries adds the deliveries to the plan. A worker may not purge one that its requester has paid for and not
// yet collected, though an admin may.
func (o order) planDeliveries(p *plan, deliveries []delivery) {
	for _, d := range deliveries {
		if d.owed && o.wallet != "" {
			p.report.Kept = append(p.report.Kept, d.Copy)
			continue
		}
		p.bounties, p.report.Purged = append(p.bounties, d.Bounty), append(p.report.Purged, d.Copy)
		if !slices.Contains(p.skills, d.Skill) {
			p.skills = append(p.skills, d.Skill)
		}
	}
}
