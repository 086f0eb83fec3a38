package catalog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Import lists new skills as unverified, all or none. Their sites are never called.
func (c *Catalog) Import(ctx context.Context, publisher chain.Address, skills ...*skill.Skill) error {
	for _, s := range skills {
		if err := s.Validate(); err != nil {
			return fmt.Errorf("import %s: %w", s.ID, err)
		}
	}
	current, err := c.Policy.Current(ctx)
	if err != nil {
		return err
	}
	index, err := c.Index.Prepare(ctx, skills...)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, c.DB, func(tx pgx.Tx) error {
		for _, s := range skills {
			if err := (version{Skill: s, number: 1, wallet: publisher.String()}).add(ctx, tx, nil, current, c.Now()); err != nil {
				return err
			}
		}
		return index(ctx, tx)
	})
}
