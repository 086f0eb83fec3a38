package purge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// A content is a row of versions, or of submissions if its Version is 0.
type content struct {
	api.Copy
	createdAt time.Time
	purged    bool
	// heldBy is set for a purged version: the skill's other versions that had some of its content when it was purged.
	heldBy []int
	source *skill.Skill
	values []value
	lines  map[string]bool
}

// eachContent calls use for each version and submission that meets an SQL condition on the columns of the inner query.
func eachContent(ctx context.Context, db *pgxpool.Pool, condition string, args []any, use func(content)) error {
	rows, _ := db.Query(ctx, `
		SELECT skill, number, submission, wallet, created_at, purged, held_by, source, probes FROM (
			SELECT site, skill, number, submission, wallet, created_at, purged_at IS NOT NULL AS purged, held_by,
				source, versions.probes::jsonb
			FROM versions JOIN skills ON id = skill
			UNION ALL
			SELECT site, skill, 0, id, wallet, submitted_at, purged, '{}',
				source, jsonb_build_array(probe) || error_probes::jsonb FROM submissions) content
		WHERE `+condition+` ORDER BY skill, number = 0, number, submission`,
		append([]any{pgx.QueryExecModeDescribeExec}, args...)...)
	defer rows.Close()
	for rows.Next() {
		var c content
		var source []byte
		var probes []map[string]string
		err := rows.Scan(&c.Skill, &c.Version, &c.Submission, &c.Contributor, &c.createdAt,
			&c.purged, &c.heldBy, &source, &probes)
		if err == nil && !c.purged {
			err = c.read(source, probes)
		}
		if err != nil {
			return fmt.Errorf("read what was published for %s: %w", c.Skill, err)
		}
		use(c)
	}
	return rows.Err()
}

func (c *content) read(source []byte, probes []map[string]string) (err error) {
	if c.source, err = skill.Parse(source); err != nil {
		return err
	}
	c.values, c.lines = valuesOf(c.source, probes), map[string]bool{}
	for _, route := range c.source.Routes() {
		for _, fact := range route.Facts {
			c.lines[fact.Line] = true
		}
	}
	return nil
}

func (c content) is(other content) bool {
	return c.Skill == other.Skill && c.Version == other.Version && c.Submission == other.Submission
}

// hasOwnEntry reports whether a report that lists all should list c. A submission and the version made from it are one
// entry, under the version.
func (c content) hasOwnEntry(all []content) bool {
	isItsVersion := func(other content) bool { return other.Version > 0 && other.Submission == c.Submission }
	return c.Version > 0 || !slices.ContainsFunc(all, isItsVersion)
}

// heldIn names the parts of c that other has too.
func (c content) heldIn(other content) (places []string) {
	if other.Skill == c.Skill && slices.Contains(c.heldBy, other.Version) {
		return []string{fmt.Sprintf("some of the content of version %d", c.Version)}
	}
	theirs := map[string]bool{}
	for _, v := range other.values {
		theirs[v.key()] = true
	}
	for _, v := range c.values {
		if theirs[v.key()] {
			places = append(places, v.place)
		}
	}
	// Names count only within one skill. Different skills of a site often have the same field names by coincidence.
	for line := range c.lines {
		if other.Skill == c.Skill && other.lines[line] {
			return append(places, "names of routes or fields")
		}
	}
	return places
}
