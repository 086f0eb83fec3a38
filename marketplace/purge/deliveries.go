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

// deliveries returns those that have the content of a chosen submission. If the order names a whole skill, it adds
// those of that skill which never became a submission, as a refunded one does not.
func (o order) deliveries(ctx context.Context, db *pgxpool.Pool, chosen []content) (found []delivery, _ error) {
	var submissions []string
	for _, c := range chosen {
		submissions = append(submissions, c.Submission)
	}
	namesWholeSkill := o.Skill != "" && len(o.Versions) == 0
	// A delivery's id is only in its source. The search for its bytes narrows the rows, and parsing decides.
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

// planDeliveries keeps a worker from taking back what its requester is owed.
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
