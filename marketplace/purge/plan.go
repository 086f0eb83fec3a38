package purge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

const maxVersions = 1000

// A plan is all that one purge will do. Making it changes nothing.
type plan struct {
	chosen      []content
	skills      []string
	erasure     catalog.Erasure
	submissions []string
	// bounties are the ids of the bounties whose deliveries are erased too.
	bounties []string
	report   api.Purge
}

func (p *plan) changesNothing() bool {
	return len(p.erasure.Versions)+len(p.submissions)+len(p.bounties) == 0
}

func (o order) nothingFound() error {
	if o.wallet == "" {
		return fault.NotFound.Errorf("the market has no such skill or submission")
	}
	return fault.NotFound.Errorf("this wallet has submitted no such thing; only its contributor or an admin can purge a version")
}

func (o order) site(ctx context.Context, db *pgxpool.Pool) (site string, _ error) {
	switch {
	case (o.Skill == "") == (o.Submission == ""), o.Submission != "" && len(o.Versions) > 0:
		return "", fault.Invalid.Errorf("give either a submission, or a skill with any of its versions")
	case len(o.Versions) > maxVersions:
		return "", fault.Invalid.Errorf("give at most %d versions", maxVersions)
	}
	err := db.QueryRow(ctx, `
		SELECT site FROM skills WHERE id = $1
		UNION ALL SELECT site FROM submissions WHERE (id = $2 OR skill = $1) AND $3 IN ('', wallet) LIMIT 1`,
		o.Skill, o.Submission, o.wallet).Scan(&site)
	if !errors.Is(err, pgx.ErrNoRows) {
		return site, err
	}
	deliveries, err := o.deliveries(ctx, db, nil)
	if len(deliveries) == 0 {
		return "", cmp.Or(err, o.nothingFound())
	}
	return deliveries[0].site, nil
}

func (o order) plan(ctx context.Context, db *pgxpool.Pool, site string) (p *plan, err error) {
	p = &plan{report: api.Purge{DryRun: o.DryRun, Purged: []api.Copy{}, Kept: []api.Copy{}, Warning: api.PurgeWarning}}
	if p.chosen, err = o.choose(ctx, db, site); err != nil {
		return nil, err
	}
	deliveries, err := o.deliveries(ctx, db, p.chosen)
	if err != nil {
		return nil, err
	}
	if len(p.chosen)+len(deliveries) == 0 {
		return nil, o.nothingFound()
	}
	lines, routes := map[string]bool{}, map[string]bool{}
	for _, c := range p.chosen {
		if !slices.Contains(p.skills, c.Skill) {
			p.skills = append(p.skills, c.Skill)
		}
		if c.hasOwnEntry(p.chosen) {
			p.report.Purged = append(p.report.Purged, c.Copy)
		}
		switch {
		case c.purged:
		case c.Version == 0:
			p.submissions = append(p.submissions, c.Submission)
		default:
			maps.Copy(lines, c.lines)
			for _, route := range c.source.Routes() {
				routes[route.Key()] = true
			}
		}
	}
	p.erasure.Routes = slices.Sorted(maps.Keys(routes))
	heldBy, err := o.compareWithOthers(ctx, db, site, p, lines)
	if err != nil {
		return nil, err
	}
	p.erasure.Lines = slices.Sorted(maps.Keys(lines))
	for i, c := range p.chosen {
		if c.Version > 0 && !c.purged {
			c.source.ID = c.Skill
			p.erasure.Versions = append(p.erasure.Versions,
				catalog.ErasedVersion{Skill: c.source, Number: c.Version, HeldBy: heldBy[i]})
		}
	}
	o.planDeliveries(p, deliveries)
	return p, p.countBuyers(ctx, db)
}

// choose returns what the order names. A version and the submission that it came from always go together.
func (o order) choose(ctx context.Context, db *pgxpool.Pool, site string) (chosen []content, _ error) {
	numbers := append([]int{}, o.Versions...)
	err := eachContent(ctx, db, `
		site = $1 AND $2 IN ('', wallet) AND (
			skill = $3 AND (cardinality($4::bigint[]) = 0 OR number > 0 AND number = ANY($4))
			OR submission <> '' AND (submission = $5
				OR submission IN (SELECT submission FROM versions WHERE skill = $3 AND number = ANY($4))))`,
		[]any{site, o.wallet, o.Skill, numbers, o.Submission}, func(c content) { chosen = append(chosen, c) })
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		if !slices.ContainsFunc(chosen, func(c content) bool { return c.Skill == o.Skill && c.Version == number && number > 0 }) {
			return nil, fmt.Errorf("version %d: %w", number, o.nothingFound())
		}
	}
	if o.wallet != "" {
		keepSubmittedValues(chosen)
	}
	return chosen, nil
}

// keepSubmittedValues limits each chosen version to the values that the contributor's own submissions had. The
// version's other values were merged in from the listed skill. The contributor may not have bought that skill, and so
// must not learn of them from the report.
func keepSubmittedValues(chosen []content) {
	submitted := map[string]bool{}
	for _, c := range chosen {
		for _, v := range c.values {
			submitted[v.key()] = submitted[v.key()] || c.Version == 0
		}
	}
	for i, c := range chosen {
		chosen[i].values = slices.DeleteFunc(c.values, func(v value) bool { return !submitted[v.key()] })
	}
}

// compareWithOthers adds to the report each version or submission that stays, and holds some of the chosen content. It
// deletes from lines those that a remaining version still has. It returns, for each index into p.chosen, the remaining
// versions of the same skill that hold some of that content.
func (o order) compareWithOthers(
	ctx context.Context, db *pgxpool.Pool, site string, p *plan, lines map[string]bool,
) (map[int][]int, error) {
	var hashes [][]byte
	for _, key := range p.erasure.Routes {
		hashes = append(hashes, catalog.RouteHash(key))
	}
	heldBy := map[int][]int{}
	var reported []content
	err := eachContent(ctx, db, `
		NOT purged AND (site = $1 AND $2 IN ('', wallet) OR number > 0 AND (skill = ANY($3) OR skill IN (
			SELECT skill FROM skill_routes WHERE route IN (SELECT id FROM routes WHERE hash = ANY($4))
			UNION SELECT skill FROM credits WHERE route IN (SELECT id FROM routes WHERE hash = ANY($4)))))`,
		[]any{site, o.wallet, p.skills, hashes}, func(other content) {
			if slices.ContainsFunc(p.chosen, other.is) {
				return
			}
			if other.Version > 0 {
				maps.DeleteFunc(lines, func(line string, _ bool) bool { return other.lines[line] })
			}
			for i, c := range p.chosen {
				places := c.heldIn(other)
				if len(places) > 0 && c.Version > 0 && other.Version > 0 && other.Skill == c.Skill {
					heldBy[i] = append(heldBy[i], other.Version)
				}
				if o.mayCompare(c, other) {
					other.Holds = append(other.Holds, places...)
				}
			}
			if len(other.Holds) > 0 {
				slices.Sort(other.Holds)
				other.Holds = slices.Compact(other.Holds)
				reported = append(reported, content{Copy: other.Copy})
			}
		})
	for _, c := range reported {
		if c.hasOwnEntry(reported) {
			p.report.Kept = append(p.report.Kept, c.Copy)
		}
	}
	return heldBy, err
}

// mayCompare reports whether the report may say that other holds some of chosen's content. An admin is told of
// everything, and a contributor of its own content. A contributor is told of another wallet's version only if its own
// was accepted into the same skill. Otherwise it could submit guesses, and use a purge to test them against skills that
// it has not bought.
func (o order) mayCompare(chosen, other content) bool {
	return o.wallet == "" || other.Contributor == o.wallet || chosen.Version > 0 && other.Skill == chosen.Skill
}

// countBuyers counts the wallets that may have a copy. It includes the buyers of earlier versions, since they can fetch
// later ones for free.
func (p *plan) countBuyers(ctx context.Context, db *pgxpool.Pool) error {
	var skills []string
	var numbers []int
	for _, c := range p.chosen {
		skills, numbers = append(skills, c.Skill), append(numbers, c.Version)
	}
	if err := db.QueryRow(ctx, `
		SELECT count(DISTINCT buyer) FROM sales WHERE (skill, digest) IN (
			SELECT skill, digest FROM versions JOIN unnest($1::text[], $2::integer[]) purged (skill, last) USING (skill)
			WHERE number <= last)`,
		skills, numbers).Scan(&p.report.Buyers); err != nil {
		return fmt.Errorf("count its buyers: %w", err)
	}
	return nil
}
