package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/skill"
)

// An Erasure is what a purge takes out of the catalogue's tables, on one site.
type Erasure struct {
	Versions []ErasedVersion
	// Routes are the keys of the erased versions' routes.
	Routes []string
	// Lines are the facts of those routes that no other version has.
	Lines []string
}

// An ErasedVersion is one version in an Erasure.
type ErasedVersion struct {
	*skill.Skill
	Number int
	// HeldBy are the skill's other versions that have some of its content.
	HeldBy []int
}

// EraseSources replaces the source of each version with a tombstone.
func (e Erasure) EraseSources(ctx context.Context, tx pgx.Tx, site string, now time.Time) error {
	batch := &pgx.Batch{}
	for _, v := range e.Versions {
		batch.Queue(`
			UPDATE versions SET source = $3, probes = '[]', caveats = '{}', purged_at = $4, outcome_route = $5,
				held_by = coalesce($6::integer[], '{}')
			WHERE skill = $1 AND number = $2`,
			v.ID, v.Number, Tombstone(v.ID, site), now, OutcomeRouteHash(v.Skill), v.HeldBy)
	}
	return tx.SendBatch(ctx, batch).Close()
}

const purgedRoute = "(purged)"

// EraseLines removes the lines from their routes, and leaves only a hash of each in the credits that it earned.
func (e Erasure) EraseLines(ctx context.Context, tx pgx.Tx) error {
	var hashes [][]byte
	batch := &pgx.Batch{}
	for _, key := range e.Routes {
		if hashes = append(hashes, RouteHash(key)); slices.Contains(e.Lines, routeLine(key)) {
			batch.Queue(`UPDATE routes SET key = $2 WHERE hash = $1`, RouteHash(key), purgedRoute)
		}
	}
	batch.Queue(`
		UPDATE routes SET facts = ARRAY(SELECT line FROM unnest(facts) line WHERE line <> ALL($2))
		WHERE hash = ANY($1) AND facts && $2`, hashes, e.Lines)
	batch.Queue(`UPDATE credits SET line = sealed_line(line) WHERE route IN `+lineage("$1")+` AND line = ANY($2)`,
		hashes, e.Lines)
	return tx.SendBatch(ctx, batch).Close()
}

func routeLine(key string) string {
	return skill.FactRoute + " " + strings.Join(strings.Fields(key), " ")
}

// sealedLine is what a purge leaves of a credited line: its kind and a hash. It must give the same text as the
// database's function sealed_line.
func sealedLine(line string) string {
	kind, _, _ := strings.Cut(line, " ")
	return fmt.Sprintf("%s (purged %.16x)", kind, sha256.Sum256([]byte(line)))
}

// Tombstone replaces the source of a purged version or submission. It is a valid skill, so that readers can still parse
// it, and it names only its site. It is never sold or run.
func Tombstone(id, site string) []byte {
	origin := "https://" + site
	if strings.HasSuffix(site, ":443") {
		origin = "http://" + site
	}
	return fmt.Appendf(nil, `format: wayfare/v1
id: %q
name: purged
description: purged
site: %q
steps: [{method: GET, origin: %q, path: /}]
outcome: {as: text, from: {in: text}}
`, id, site, origin)
}
