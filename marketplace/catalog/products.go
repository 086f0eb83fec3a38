package catalog

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/skill"
)

// listedProduct is SQL, on a row of skills, for an api.ListedProduct as JSON. It is null for a skill under no product.
const listedProduct = `CASE WHEN skills.product IS NOT NULL THEN (
	SELECT json_build_object('id', f.product, 'name', f.name, 'version', f.product_version, 'marks', f.marks, 'health', (
		SELECT coalesce(json_agg(by_version), '[]') FROM (
			SELECT product_version AS version,
				count(*) FILTER (WHERE checked AND good) AS passing, count(*) FILTER (WHERE checked AND NOT good) AS failing,
				count(*) FILTER (WHERE NOT checked AND good) AS reported_working,
				count(*) FILTER (WHERE NOT checked AND NOT good) AS reported_failing
			FROM (
				SELECT c.product_version, true AS checked, c.passed AS good FROM installation_checks c
				WHERE (c.skill, c.version) = (f.skill, f.version)
				UNION ALL (
					SELECT DISTINCT ON (r.product_version, r.wallet) r.product_version, false, r.worked FROM feedback r
					WHERE (r.skill, r.version) = (f.skill, f.version) AND r.product_version IS NOT NULL
					ORDER BY r.product_version, r.wallet, r.given_at DESC)) evidence
			GROUP BY product_version ORDER BY bool_or(checked) DESC, count(*) DESC, product_version LIMIT 20) by_version))
	FROM filings f WHERE (f.skill, f.version) = (skills.id, skills.version)) END`

// OnVouchedGround is SQL for whether the origin of a row of skills is a ground that an admin has vouched for.
const OnVouchedGround = `skills.origin IN (` + grounds.Vouched + `)`

var productID = regexp.MustCompile(`^p_[0-9a-f]{16}$`)

// CheckProductID refuses a text that is not of the form of a product's id.
func CheckProductID(id string) error {
	if !productID.MatchString(id) {
		return fault.Invalid.Errorf("%.40q is not a product's id; GET /v1/products lists them", id)
	}
	return nil
}

// Skills returns a page of the public skills of a site, or of a product.
func (c *Catalog) Skills(ctx context.Context, of api.SkillsQuery) (api.SkillPage, error) {
	condition, names, err := skillsOf(of)
	if err != nil {
		return api.SkillPage{}, err
	}
	if of.Cursor != "" && !skill.ValidID(of.Cursor) {
		return api.SkillPage{}, paging.ErrCursor
	}
	rows, _ := c.DB.Query(ctx, `SELECT `+ListingColumns+` FROM skills WHERE `+condition+` AND id > $2 ORDER BY id LIMIT $3`,
		names, of.Cursor, paging.Limit)
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (l api.Listing, err error) {
		err = row.Scan(ListingFields(&l)...)
		return l, err
	})
	if err != nil {
		return api.SkillPage{}, fmt.Errorf("list skills: %w", err)
	}
	page := paging.Of(found, func(last api.Listing) string { return last.ID })
	return api.SkillPage{Skills: page.Items, Next: page.Next}, nil
}

// skillsOf returns SQL for the skills that a query asks for, and the value of its $1.
func skillsOf(of api.SkillsQuery) (condition string, names []string, _ error) {
	if (of.Site == "") == (of.Product == "") {
		return "", nil, fault.Invalid.Errorf("give either a site or a product")
	}
	if of.Product != "" {
		return `product = ANY($1) AND ` + notRemoved + ` AND NOT ` + sites.SkillDelisted, []string{of.Product},
			CheckProductID(of.Product)
	}
	site, err := ParseSite(of.Site)
	return `site = ANY($1) AND ` + Public, skill.SiteSpellings(site), err
}

const maxSiteBytes = 300

// ParseSite returns the site of a domain, a host or a URL that a caller gave.
func ParseSite(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	site, err := skill.SiteOf(text)
	if err != nil || len(site) > maxSiteBytes || strings.ContainsRune(site, utf8.RuneError) {
		return "", fault.Invalid.Errorf("the site must be a domain such as example.com, a host and port, or a URL")
	}
	return site, nil
}
