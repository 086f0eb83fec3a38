package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/skill"
)

// RouteHash is the hash by which the table routes looks up a route's key.
func RouteHash(key string) []byte {
	hash := sha256.Sum256([]byte(key))
	return hash[:]
}

// lineage is SQL for the ids of the routes whose hashes are in a placeholder, such as $1, and of the routes that those
// replaced. Credit follows a route through its replacements.
func lineage(placeholder string) string {
	return `(SELECT unnest(succeeds || id) FROM routes WHERE hash = ANY(` + placeholder + `))`
}

// OutcomeRouteHash is the hash of the route of a skill's last step, which gives its outcome. A purged version keeps
// this hash, so that its route can be recognised without being named.
func OutcomeRouteHash(s *skill.Skill) []byte { return RouteHash(s.Steps[len(s.Steps)-1].Route().Key()) }

// Lines returns the facts of a route, one line each.
func Lines(route skill.Route) []string {
	lines := make([]string, len(route.Facts))
	for i, fact := range route.Facts {
		lines[i] = fact.Line
	}
	return lines
}

// setRoutes links a skill to the routes of its current version, and adds that version's facts to each route.
func setRoutes(ctx context.Context, tx pgx.Tx, s *skill.Skill) error {
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM skill_routes WHERE skill = $1`, s.ID)
	for _, route := range s.Routes() {
		batch.Queue(`
			WITH route AS (
				INSERT INTO routes (hash, key, facts) VALUES ($2, $3, $4)
				ON CONFLICT (hash) DO UPDATE SET key = excluded.key,
					facts = ARRAY(SELECT DISTINCT line COLLATE "C" FROM unnest(routes.facts || excluded.facts) line ORDER BY 1)
				RETURNING id)
			INSERT INTO skill_routes SELECT $1, id FROM route`, s.ID, RouteHash(route.Key()), route.Key(), Lines(route))
	}
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("save the routes of %s: %w", s.ID, err)
	}
	return nil
}
