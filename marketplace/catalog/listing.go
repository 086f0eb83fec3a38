package catalog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/skill"
)

// ListingColumns are the columns of a listing, for a query on the table skills. Scan them into ListingFields.
const ListingColumns = `skills.id, skills.site, skills.name, skills.description, skills.inputs, skills.version, skills.digest,
	skills.writes, skills.needs_login, skills.caveats, skills.price, skills.rediscovery,
	` + listedProduct + `,
	skills.origin, coalesce(skills.result_fields, '{}'), 'wayfare/v' || ` + CurrentFormat + `,
	(SELECT count(*) FROM misfits WHERE (misfits.skill, misfits.version) = (skills.id, skills.version)),
	` + grounds.SkillGround + `,
	skills.state, skills.reason, skills.drift <> '{}', skills.reliability,
	skills.passes::float8 / nullif(skills.passes + skills.failures, 0),
	skills.p50_ms, skills.p95_ms, skills.verified_at, ` + sites.SkillFee + `, ` + sites.SkillDelisted

// ListingFields returns pointers into l, in the order of ListingColumns.
func ListingFields(l *api.Listing) []any {
	h := &l.Health
	return []any{
		&l.ID, &l.Site, &l.Name, &l.Description, &l.Inputs, &l.Version, &l.Digest,
		&l.Writes, &l.NeedsLogin, &l.Caveats, &l.Price, &l.Rediscovery,
		&l.Product, &l.Origin, &l.ResultFields, &l.Format, &l.Misfits,
		&l.Ground,
		&h.State, &h.Reason, &h.Drifted, &h.Reliability, &h.SuccessRate, &h.P50MS, &h.P95MS, &h.VerifiedAt,
		&l.SiteFee, &l.Delisted,
	}
}

// Listing returns one skill, in whatever state it is.
func (c *Catalog) Listing(ctx context.Context, id string) (api.Listing, error) {
	if !skill.ValidID(id) {
		return api.Listing{}, fault.NotFound.Errorf("%q is not a skill's id", id)
	}
	listings, err := Listings(ctx, c.DB, []string{id})
	if err != nil {
		return api.Listing{}, err
	}
	if len(listings) == 0 {
		return api.Listing{}, fault.NotFound.Errorf("no skill %q is listed", id)
	}
	return listings[0], nil
}

// Offer returns a skill that is for sale.
func (c *Catalog) Offer(ctx context.Context, id string) (api.Listing, error) {
	found, err := c.Listing(ctx, id)
	if err == nil {
		err = requireForSale(id, found.Health.State, found.Delisted)
	}
	return found, err
}

func requireForSale(id string, state api.SkillState, delisted bool) error {
	switch {
	case delisted:
		return fault.Conflict.Errorf("%s is not for sale: its site's owner has delisted it", id)
	case !state.ForSale():
		return notForSale(id, state)
	}
	return nil
}

func notForSale(id string, state api.SkillState) error {
	return fault.Conflict.Errorf("%s is not for sale: its state is %s", id, state)
}

// Listings returns the skills with these ids, in no particular order. It leaves out an id that no skill has.
func Listings(ctx context.Context, db *pgxpool.Pool, ids []string) ([]api.Listing, error) {
	rows, _ := db.Query(ctx, `SELECT `+ListingColumns+`, skills.probes -> 0 FROM skills WHERE id = ANY($1)`, ids)
	listings, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (l api.Listing, err error) {
		err = row.Scan(append(ListingFields(&l), &l.Probe)...)
		hideRemoved(&l)
		return l, err
	})
	if err != nil {
		return nil, fmt.Errorf("read listings: %w", err)
	}
	return listings, nil
}

// hideRemoved blanks the name, description, fields and product of a removed skill, since that text may be why it was removed.
func hideRemoved(l *api.Listing) {
	if l.Health.State.Removed() {
		l.Name, l.Description, l.Inputs, l.ResultFields = "", "", []skill.Input{}, []string{}
		l.Product, l.Probe = nil, nil
	}
}
