package catalog

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Goods are what an install delivers. Two wallets own them without buying: the publisher, and the commissioner, whose
// bounty paid for the skill. Commissioner is empty if there was no bounty.
type Goods struct {
	api.Source
	// Format is the N of the wayfare/vN that the source needs.
	Format       int
	Publisher    chain.Address
	Commissioner string
	delisted     bool
}

// Goods returns a skill that is for sale, for the checkout to sell.
func (c *Catalog) Goods(ctx context.Context, id string) (Goods, error) {
	goods, state, _, err := c.current(ctx, id, "")
	if err == nil {
		err = requireForSale(id, state, goods.delisted)
	}
	return goods, err
}

// Source returns a skill's current version to a wallet that owns it. If that is in a newer format than the one
// numbered reads, it returns the last version that is not.
func (c *Catalog) Source(ctx context.Context, wallet chain.Address, id string, reads int) (api.Source, error) {
	goods, state, owned, err := c.current(ctx, id, wallet.String())
	switch {
	case err != nil:
		return api.Source{}, err
	case !owned:
		return api.Source{}, fault.Forbidden.Errorf("this wallet has not bought %s", id)
	case state.Removed():
		return api.Source{}, notForSale(id, state)
	case goods.Format > reads:
		return c.newestReadable(ctx, goods, reads)
	}
	return SourceFor(goods.Source, reads)
}

// current reads a skill's current version and state, and whether wallet owns the skill. wallet may be empty.
func (c *Catalog) current(ctx context.Context, id, wallet string) (g Goods, state api.SkillState, owned bool, err error) {
	var yaml []byte
	var publisher string
	if err := c.DB.QueryRow(ctx, `
		SELECT skills.digest, source, format, publisher, `+commissioner+`, state, `+sites.SkillDelisted+`, `+OwnedBy("$2")+`
		FROM skills JOIN versions ON (skill, number) = (id, version) WHERE id = $1`, id, wallet).
		Scan(&g.Digest, &yaml, &g.Format, &publisher, &g.Commissioner, &state, &g.delisted, &owned); err != nil {
		return g, state, false, notFound(err, "listed skill with this id")
	}
	g.ID, g.YAML = id, string(yaml)
	g.Publisher, err = chain.ParseAddress(publisher)
	return g, state, owned, err
}

// commissioner is SQL, on a row of skills, for the wallet whose bounty paid for the skill's first version. It is the
// empty string if there is none.
const commissioner = `coalesce((
	SELECT requester FROM versions founding JOIN bounties USING (submission)
	WHERE founding.skill = skills.id AND founding.number = skills.founded ORDER BY closed_at LIMIT 1), '')`

// OwnedBy is SQL for whether the wallet in a placeholder, such as $1, first published, commissioned or bought a row of skills.
func OwnedBy(placeholder string) string {
	return fmt.Sprintf(`(%s <> '' AND %[1]s IN (skills.publisher, %s) OR EXISTS (
		SELECT FROM sales WHERE sales.skill = skills.id AND sales.buyer = %[1]s AND NOT repaid))`, placeholder, commissioner)
}
