package catalog

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Public is SQL for whether a row of skills is shown in lists that anybody may read.
const Public = notRemoved + ` AND NOT ` + sites.HomeDelisted

const notRemoved = `skills.state NOT IN ('taken_down', 'withdrawn')`

// A Tally counts public skills.
type Tally struct {
	Skills, Active, Failing int
}

const tallyColumns = `count(*), count(*) FILTER (WHERE state = 'active'),
	count(*) FILTER (WHERE state IN ('deprecated', 'disabled'))`

// Tally counts the whole catalogue.
func (c *Catalog) Tally(ctx context.Context) (t Tally, siteCount int, _ error) {
	if err := c.DB.QueryRow(ctx, `
		SELECT count(*), coalesce(sum(skills), 0), coalesce(sum(active), 0), coalesce(sum(failing), 0)
		FROM (SELECT `+tallyColumns+` FROM skills WHERE `+Public+` GROUP BY site) by_site (skills, active, failing)`,
	).Scan(&siteCount, &t.Skills, &t.Active, &t.Failing); err != nil {
		return t, 0, fmt.Errorf("count the catalogue: %w", err)
	}
	return t, siteCount, nil
}

// A Site is a site that has public skills.
type Site struct {
	Name string
	Tally
	VerifiedAt *time.Time
	Claimed    bool
}

// Sites returns a page of sites, ordered by name. If part is not empty, each site's name contains it. If state is not
// empty, each site has a skill in that state.
func (c *Catalog) Sites(ctx context.Context, part string, state api.SkillState, after string) (paging.Page[Site], error) {
	rows, _ := c.DB.Query(ctx, `
		SELECT site, tally.*, EXISTS (SELECT FROM site_claims WHERE site = found.site AND state = 'proven')
		FROM (SELECT DISTINCT site FROM skills
				WHERE site > $1 AND ($2 = '' OR strpos(site, $2) > 0) AND ($3 = '' OR state = $3) AND `+Public+`
				ORDER BY site LIMIT $4) found,
			LATERAL (SELECT `+tallyColumns+`, max(verified_at) FROM skills WHERE site = found.site AND `+Public+`) tally
		ORDER BY site`, pgx.QueryExecModeDescribeExec, after, strings.ToLower(part), state, paging.Limit)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Site])
	if err != nil {
		return paging.Page[Site]{}, fmt.Errorf("list sites: %w", err)
	}
	return paging.Of(found, func(last Site) string { return last.Name }), nil
}

// An Install is a skill that a wallet bought.
type Install struct {
	api.Listing
	Sale     string
	Paid     usdc.Amount
	BoughtAt time.Time
	// Updated is set if the current version is not the one that was bought.
	Updated bool
}

const boughtBy = `sales JOIN skills ON skills.id = sales.skill WHERE buyer = $1 AND NOT repaid`

// Installs returns a page of what a wallet bought, newest first.
func (c *Catalog) Installs(ctx context.Context, wallet chain.Address, after string) (paging.Page[Install], error) {
	rows, _ := c.DB.Query(ctx, `
		SELECT `+ListingColumns+`, sales.id, sales.price, sold_at, sales.digest <> skills.digest FROM `+boughtBy+`
			AND ($2 = '' OR (sold_at, sales.id) < (SELECT sold_at, id FROM sales WHERE id = $2 AND buyer = $1))
		ORDER BY sold_at DESC, sales.id DESC LIMIT $3`, wallet.String(), after, paging.Limit)
	installs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (in Install, err error) {
		err = row.Scan(append(ListingFields(&in.Listing), &in.Sale, &in.Paid, &in.BoughtAt, &in.Updated)...)
		hideRemoved(&in.Listing)
		return in, err
	})
	if err != nil {
		return paging.Page[Install]{}, fmt.Errorf("list the installs of %s: %w", wallet, err)
	}
	return paging.Of(installs, func(last Install) string { return last.Sale }), nil
}

// Rediscovery counts a wallet's skills, and estimates the cost of doing each one's task once in a browser.
func (c *Catalog) Rediscovery(ctx context.Context, wallet chain.Address) (skills int, cost usdc.Amount, _ error) {
	if err := c.DB.QueryRow(ctx, `SELECT count(*), coalesce(sum(rediscovery), 0) FROM `+boughtBy,
		wallet.String()).Scan(&skills, &cost); err != nil {
		return 0, 0, fmt.Errorf("add up the installs of %s: %w", wallet, err)
	}
	return skills, cost, nil
}
