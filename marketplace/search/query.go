package search

import (
	"cmp"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	maxQueryBytes = 2000
	defaultLimit  = 10
	maxLimit      = 50
)

// A query is a validated request, together with the terms and the vector that are worked out from its text.
type query struct {
	text          string
	limit         int
	site          string
	products      []string
	writes, login *bool
	maxPrice      *usdc.Amount
	// verifiedOnly is set in the second search, which is made when unverified listings crowd the first.
	verifiedOnly bool

	// shortlist has the skills that pass the filter, if they are few enough to compare one by one. Otherwise it is nil.
	shortlist []string
	terms     []term
	// vector is nil if the model gave none.
	vector []float32
	// tooNew counts the skills that were found in a format that the caller cannot read.
	tooNew int
}

// Check refuses a request that could not be answered, before it is paid for.
func Check(request api.SearchRequest) error {
	_, err := parse(request)
	return err
}

func parse(r api.SearchRequest) (q query, err error) {
	q = query{text: r.Query, limit: cmp.Or(r.Limit, defaultLimit), writes: r.Writes, login: r.NeedsLogin, maxPrice: r.MaxPrice}
	switch {
	case strings.TrimSpace(r.Query) == "" || len(r.Query) > maxQueryBytes:
		return q, fault.Invalid.Errorf("the query or intent must be 1 to %d bytes of text", maxQueryBytes)
	case strings.ContainsRune(r.Query, 0):
		return q, fault.Invalid.Errorf("the request holds a NUL character")
	case r.Limit < 0 || r.Limit > maxLimit:
		return q, fault.Invalid.Errorf("the limit must be 1 to %d", maxLimit)
	case len(r.Products) > api.MaxSearchProducts:
		return q, fault.Invalid.Errorf("a search names at most %d products", api.MaxSearchProducts)
	case r.MaxPrice != nil && *r.MaxPrice <= 0:
		return q, fault.Invalid.Errorf("max_price must be above 0, in micro-USDC")
	}
	for _, id := range r.Products {
		if err := catalog.CheckProductID(id); err != nil {
			return q, err
		}
	}
	if q.products = r.Products; strings.TrimSpace(r.Site) != "" {
		q.site, err = catalog.ParseSite(r.Site)
	}
	return q, err
}

// onSale is SQL for a row of skills that can be bought.
const onSale = `skills.for_sale AND NOT ` + sites.SkillDelisted

// filter is SQL for the rows of skills that a query may find. It takes filterArgs as $1 to $4, of which the first
// holds both sites and products.
const filter = onSale + ` AND (skills.product = ANY($1::text[])
		OR (cardinality($1) = 0 OR skills.site = ANY($1)) AND NOT ` + sites.HomeDelisted + `)
	AND coalesce(skills.writes = $2, true)
	AND coalesce(skills.needs_login = $3, true) AND coalesce(skills.price <= $4, true)`

func (q query) filterArgs(more ...any) []any {
	scopes := append([]string{}, q.products...)
	if q.site != "" {
		scopes = append(scopes, skill.SiteSpellings(q.site)...)
	}
	return append([]any{scopes, q.writes, q.login, (*int64)(q.maxPrice)}, more...)
}

func (q query) filtered() bool {
	return q.site != "" || len(q.products) > 0 || q.writes != nil || q.login != nil || q.maxPrice != nil || q.verifiedOnly
}

// withStateFilter limits each filter in sql to verified skills, if q asks for that. It edits the SQL's text, because
// the planner could not use the partial index of active skills if the state were an argument.
func (q query) withStateFilter(sql string) string {
	if !q.verifiedOnly {
		return sql
	}
	return strings.ReplaceAll(sql, filter, filter+` AND skills.state = 'active'`)
}

// maxShortlist is the most skills that are compared one by one, rather than through an index.
const maxShortlist = 2000

// shortlistFor returns the skills that pass q's filter. It returns nil if q has no filter, or if more than maxShortlist
// pass.
func (s *Service) shortlistFor(ctx context.Context, q query) (shortlist []string, err error) {
	if !q.filtered() {
		return nil, nil
	}
	// This mode plans for the filter's values, so a site's index is used.
	args := append([]any{pgx.QueryExecModeCacheDescribe}, q.filterArgs(maxShortlist+1)...)
	sql := q.withStateFilter(`SELECT ARRAY(SELECT id FROM skills WHERE ` + filter + ` LIMIT $5)`)
	if err := s.DB.QueryRow(ctx, sql, args...).Scan(&shortlist); err != nil || len(shortlist) > maxShortlist {
		return nil, err
	}
	return shortlist, nil
}

func (q query) message(found int) string {
	var sentences []string
	switch {
	case q.tooNew > 0:
		sentences = append(sentences, tooNewMessage(q.tooNew))
	case found > 0:
	case q.filtered():
		sentences = append(sentences,
			"No skill for sale fits this intent within these filters. Drop a filter, or learn the task in a browser.")
	default:
		sentences = append(sentences,
			"No skill for sale fits this intent. Say it in other words, or learn the task in a browser.")
	}
	if q.vector == nil {
		sentences = append(sentences, "The embedding model is unavailable, so only words were matched.")
	}
	return strings.Join(sentences, " ")
}
