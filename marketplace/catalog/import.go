package catalog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Import lists new skills as unverified, all or none. Their sites are never called.
func (e *Editor) Import(ctx context.Context, publisher chain.Address, skills ...*skill.Skill) error {
	for _, s := range skills {
		if err := s.Validate(); err != nil {
			return fmt.Errorf("import %s: %w", s.ID, err)
		}
	}
	current, err := e.Policy.Current(ctx)
	if err != nil {
		return err
	}
	index, err := e.Index.Prepare(ctx, skills...)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, e.DB, func(tx pgx.Tx) error {
		for _, s := range skills {
			v := NewVersion{Skill: s, Author: publisher.String()}
			if err := v.add(ctx, tx, 1, current, e.Now()); err != nil {
				return err
			}
		}
		return index(ctx, tx)
	})
}
