package review

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/review/judge"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// maxNeighbours is how many of a site's runnable skills a submission is compared with. The same number of skills that
// the market does not run, and of removed ones, are read as well. Each group is counted apart: unverified listings cost
// nothing to make, and could otherwise crowd out the skill that the submission copies.
const maxNeighbours = 8

// neighbours returns the skill whose id s asks for, if that exists, and the site's other skills that share the most
// facts with s. It leaves out skills whose current version is purged, since their source is only a tombstone.
func (r *Reviewer) neighbours(ctx context.Context, s submission) (target *judge.Listed, others []judge.Listed, err error) {
	var lines []string
	for _, route := range s.Skill.Routes() {
		lines = append(lines, catalog.Lines(route)...)
	}
	rows, _ := r.DB.Query(ctx, `
		SELECT source, (SELECT source FROM versions WHERE skill = k.id AND number < k.version AND number >= founded
				AND purged_at IS NULL AND `+catalog.NotWithdrawn+` ORDER BY number DESC LIMIT 1),
			publisher, state, moderated, k.runnable, coalesce(k.probes -> 0, '{}'), failing, answer,
			coalesce((SELECT status <> 'passed' AND checked_at >= verified_at FROM checks
				WHERE skill = k.id ORDER BY number DESC LIMIT 1), false)
		FROM (
			SELECT *, row_number() OVER (
				PARTITION BY state = 'taken_down' OR moderated AND state = 'withdrawn', runnable AND state <> 'withdrawn'
				ORDER BY id = $2 DESC, likeness DESC, listed_at, id) AS place
			FROM (
				SELECT *, (
					SELECT coalesce(sum(CASE WHEN line LIKE 'route %' THEN 100 ELSE 1 END), 0)
					FROM skill_routes JOIN routes ON routes.id = route, unnest(facts) line
					WHERE skill = skills.id AND line = ANY($3)) AS likeness
				FROM skills WHERE site = $1
					AND EXISTS (SELECT FROM versions v
						WHERE (v.skill, v.number) = (skills.id, skills.version) AND v.purged_at IS NULL)) alike) k
		JOIN versions ON (skill, number) = (id, version) WHERE place <= $4
		ORDER BY id = $2 DESC, likeness DESC, listed_at, id`, s.Skill.Site, s.target, lines, maxNeighbours)
	others, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (l judge.Listed, err error) {
		var source, previous []byte
		if err := row.Scan(&source, &previous, &l.Publisher, &l.State, &l.Moderated, &l.Runnable,
			&l.Probe, &l.Failing, &l.Answer, &l.LastCheckMissed); err != nil {
			return l, err
		}
		if l.Skill, err = skill.Parse(source); err == nil && previous != nil {
			l.Previous, err = skill.Parse(previous)
		}
		return l, err
	})
	if len(others) > 0 && others[0].Skill.ID == s.target {
		return &others[0], others[1:], err
	}
	return nil, others, err
}

// avoidPurgedID redirects a submission that asks for the id of a skill whose current version is purged, to the id that
// the submission itself derives. Nothing is left to show what the purged id meant to its buyers, so only a skill that
// derives that same id may have it.
func (r *Reviewer) avoidPurgedID(ctx context.Context, s submission) (submission, error) {
	var purged bool
	err := r.DB.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM skills JOIN versions ON (skill, number) = (id, version) WHERE id = $1 AND purged_at IS NOT NULL)`,
		s.target).Scan(&purged)
	if purged {
		own := *s.Skill
		own.ID = identity.Derive(&own)
		s.Skill, s.target = &own, own.ID
	}
	return s, err
}

// purgedTraces returns what is left of the purged versions that had the id or the outcome's route of s.
func (r *Reviewer) purgedTraces(ctx context.Context, s *skill.Skill) ([]judge.Trace, error) {
	rows, _ := r.DB.Query(ctx, `
		SELECT DISTINCT id, state, moderated, versions.runnable, needs_login, outcome_route = $3
		FROM skills JOIN versions ON skill = id
		WHERE site = $1 AND purged_at IS NOT NULL AND (id = $2 OR outcome_route = $3)`,
		s.Site, s.ID, catalog.OutcomeRouteHash(s))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[judge.Trace])
}
