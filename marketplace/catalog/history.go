package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const versionsPerPage = 20

// facts are a skill's lines, by route key.
type facts map[string][]string

func factsOf(source []byte) (facts, error) {
	s, err := skill.Parse(source)
	if err != nil {
		return nil, err
	}
	f := facts{}
	for _, route := range s.Routes() {
		f[route.Key()] = Lines(route)
	}
	return f, nil
}

func (f facts) changesTo(after facts) []api.Change {
	both := maps.Clone(after)
	maps.Copy(both, f)
	changes := []api.Change{}
	for _, route := range slices.Sorted(maps.Keys(both)) {
		for _, change := range attribution.Diff(f[route], after[route]) {
			changes = append(changes, api.Change{Route: route, Added: change.Added, Line: change.Line})
		}
	}
	return changes
}

// Versions returns a page of a skill's history, newest first. The cursor of the first page is empty. A wallet that does
// not own the skill sees only the lines that it submitted itself.
func (c *Catalog) Versions(ctx context.Context, wallet chain.Address, id, cursor string) (api.Versions, error) {
	before, err := strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	if err != nil {
		return api.Versions{}, paging.ErrCursor
	}
	maySee, err := c.visibleLines(ctx, wallet, id)
	if err != nil {
		return api.Versions{}, err
	}
	rows, _ := c.DB.Query(ctx, `
		SELECT number, digest, wallet, repair, submission <> '' AND NOT `+NotWithdrawn+`, created_at, source,
			purged_at IS NOT NULL,
			ARRAY(SELECT number FROM versions other
				WHERE skill = $1 AND number = ANY(versions.held_by) AND purged_at IS NULL ORDER BY 1)
		FROM versions WHERE skill = $1 AND number >= (SELECT founded FROM skills WHERE id = $1)
			AND ($2::bigint = 0 OR number < $2)
		ORDER BY number DESC LIMIT $3`, id, before, versionsPerPage+1)
	var lines []facts
	versions, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (v api.Version, err error) {
		var source []byte
		if err := row.Scan(&v.Number, &v.Digest, &v.Contributor, &v.Repair, &v.Withdrawn, &v.CreatedAt,
			&source, &v.Purged, &v.HeldBy); err != nil {
			return v, err
		}
		if v.Purged {
			// The digest is hidden too. Somebody who knows the rest of the skill could otherwise test guesses at the
			// purged value against it.
			v.Digest, lines = "", append(lines, facts{})
			return v, nil
		}
		f, err := factsOf(source)
		lines = append(lines, f)
		return v, err
	})
	if err != nil {
		return api.Versions{}, fmt.Errorf("read the versions of %s: %w", id, err)
	}
	page := api.Versions{Versions: versions}
	if len(versions) > versionsPerPage {
		page = api.Versions{Versions: versions[:versionsPerPage], Next: strconv.Itoa(versions[versionsPerPage-1].Number)}
	}
	lines = append(lines, facts{})
	for i := range page.Versions {
		v, all := &page.Versions[i], lines[i+1].changesTo(lines[i])
		if v.Purged {
			all = []api.Change{}
		}
		v.Changes = slices.DeleteFunc(all, func(change api.Change) bool { return !maySee(change.Route, change.Line) })
		v.Hidden = len(all) - len(v.Changes)
	}
	return page, nil
}

// visibleLines returns a function that says whether wallet may see a line of the skill.
func (c *Catalog) visibleLines(ctx context.Context, wallet chain.Address, id string) (func(route, line string) bool, error) {
	_, state, owned, err := c.current(ctx, id, wallet.String())
	if err != nil {
		return nil, err
	}
	if owned && !state.Removed() {
		return func(string, string) bool { return true }, nil
	}
	// Only submissions that became a version count. Otherwise a wallet could submit a guess at the skill's lines, and
	// learn from the history which were right.
	rows, _ := c.DB.Query(ctx, `
		SELECT source FROM submissions
		WHERE wallet = $1 AND skill = $2 AND NOT purged AND id IN (SELECT submission FROM versions WHERE skill = $2)
		ORDER BY submitted_at DESC LIMIT $3`, wallet.String(), id, paging.Size)
	own, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (facts, error) {
		var source []byte
		if err := row.Scan(&source); err != nil {
			return nil, err
		}
		return factsOf(source)
	})
	if err != nil {
		return nil, fmt.Errorf("read submissions for %s: %w", id, err)
	}
	return func(route, line string) bool {
		return slices.ContainsFunc(own, func(f facts) bool { return slices.Contains(f[route], line) })
	}, nil
}

// NotWithdrawn is SQL for whether a row of versions has not been withdrawn.
const NotWithdrawn = `EXISTS (
	SELECT FROM submissions WHERE id = versions.submission AND version = versions.number AND state = 'listed')`

// HasVersion reports whether a skill's current version is neither withdrawn nor purged. The skill's state does not
// always show that: one that was taken down stays so when its last version is withdrawn.
func HasVersion(ctx context.Context, tx pgx.Tx, id string) (has bool, _ error) {
	// An imported version has no submission to withdraw.
	if err := tx.QueryRow(ctx, `
		SELECT purged_at IS NULL AND (submission = '' OR `+NotWithdrawn+`)
		FROM skills JOIN versions ON (skill, number) = (skills.id, skills.version)
		WHERE skills.id = $1`, id).Scan(&has); err != nil {
		return false, notFound(err, "listed skill with this id")
	}
	return has, nil
}
