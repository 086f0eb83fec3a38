package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	defaultPricePage = 20
	maxPricePage     = 200
)

// Price explains a skill's price with the terms that were saved with it, and gives a page of its history.
func (c *Catalog) Price(ctx context.Context, id string, at api.PageQuery) (page api.PricePage, err error) {
	if !skill.ValidID(id) {
		return page, fault.NotFound.Errorf("%q is not a skill's id", id)
	}
	after, err := strconv.ParseUint(cmp.Or(at.Cursor, "0"), 10, 31)
	if err != nil {
		return page, paging.ErrCursor
	}
	if at.Limit < 0 || at.Limit > maxPricePage {
		return page, fault.Invalid.Errorf("limit must be from 1 to %d", maxPricePage)
	}
	var newest int
	var source []byte
	if err := c.DB.QueryRow(ctx, `
		SELECT id, state, terms, prices.policy, priced_at, changes, source
		FROM skills JOIN prices ON prices.skill = id JOIN versions ON (versions.skill, number) = (id, version)
		WHERE id = $1`, id).Scan(&page.Skill, &page.State, &page.Price.Price, &page.Price.Policy, &page.Price.At,
		&newest, &source); err != nil {
		return page, notFound(err, fmt.Sprintf("skill %q", id))
	}
	s, err := skill.Parse(source)
	if err != nil {
		return page, fmt.Errorf("read %s: %w", id, err)
	}
	page.Rediscovery = pricing.Estimate(pricing.Shape{Steps: len(s.Steps), Inputs: len(s.Inputs), Login: s.NeedsLogin()})

	// Changes are numbered from 1 with no gaps, so a page is a range of numbers.
	if after > 0 {
		newest = min(newest, int(after)-1)
	}
	oldest := newest - cmp.Or(at.Limit, defaultPricePage) + 1
	if oldest > 1 {
		page.Next = strconv.Itoa(oldest)
	}
	rows, _ := c.DB.Query(ctx, `
		SELECT terms, policy, priced_at FROM price_changes WHERE skill = $1 AND number BETWEEN $2 AND $3
		ORDER BY number DESC`, id, oldest, newest)
	page.History, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (p api.Price, err error) {
		err = row.Scan(&p.Price, &p.Policy, &p.At)
		return p, err
	})
	if err != nil {
		return page, fmt.Errorf("read the prices of %s: %w", id, err)
	}
	return page, nil
}
