package catalog

import (
	"context"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// Goods are what an install delivers, and who earns from it.
type Goods struct {
	api.Source
	Publisher sol.PublicKey
}

// Goods returns a listed skill for the checkout to sell.
func (c *Catalog) Goods(ctx context.Context, id string) (Goods, error) {
	g := Goods{Source: api.Source{ID: id}}
	var yaml []byte
	var publisher string
	if err := c.DB.QueryRow(ctx, `SELECT digest, source, publisher FROM skills WHERE id = $1`, id).Scan(&g.Digest, &yaml, &publisher); err != nil {
		return Goods{}, notFound(err, "listed skill with this id")
	}
	g.YAML = string(yaml)
	err := g.Publisher.Set(publisher)
	return g, err
}

// Source returns a skill's current version to a wallet that owns it.
func (c *Catalog) Source(ctx context.Context, wallet sol.PublicKey, id string) (api.Source, error) {
	goods, err := c.Goods(ctx, id)
	if err != nil {
		return api.Source{}, err
	}
	owned, err := c.Owned(ctx, wallet, []string{id})
	if err != nil {
		return api.Source{}, err
	}
	if len(owned) == 0 {
		return api.Source{}, fault.Forbidden.Errorf("this wallet has not bought %s", id)
	}
	return goods.Source, nil
}

// Owned returns those of the skills that wallet bought or published.
func (c *Catalog) Owned(ctx context.Context, wallet sol.PublicKey, ids []string) ([]string, error) {
	rows, _ := c.DB.Query(ctx, `
		SELECT id FROM skills WHERE id = ANY($2) AND (publisher = $1 OR EXISTS (SELECT FROM sales WHERE skill = skills.id AND buyer = $1))`,
		wallet.String(), ids)
	owned, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("read what %s owns: %w", wallet, err)
	}
	return owned, nil
}
