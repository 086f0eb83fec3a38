package sites

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// bindingClaims is SQL for the claims whose terms are in force: the proven ones, and the delistings of lapsed ones.
const bindingClaims = `(
	SELECT scope, wallet, fee, skill_fees, delisted FROM site_claims WHERE state = 'proven'
	UNION ALL SELECT scope, '', 0, '{}', true FROM site_claims WHERE state = 'lapsed' AND delisted) claim`

// TermsList returns the terms of every claimed site, or only says that the caller's tag is still current.
func (s *Service) TermsList(ctx context.Context, knownTag string) (api.TermsList, error) {
	list := api.TermsList{Claims: map[string]api.ClaimTerms{}}
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := pgx.BeginTxFunc(ctx, s.DB, snapshot, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `SELECT md5(coalesce(sum(hashtextextended(claim::text, 0)), 0)::text) FROM `+bindingClaims).
			Scan(&list.Tag)
		if list.Unchanged = list.Tag == knownTag; err != nil || list.Unchanged {
			return err
		}
		var scope string
		var terms api.ClaimTerms
		rows, _ := tx.Query(ctx, `SELECT * FROM `+bindingClaims)
		_, err = pgx.ForEachRow(rows, []any{&scope, &terms.Wallet, &terms.Fee, &terms.SkillFees, &terms.Delisted}, func() error {
			list.Claims[api.ScopeKey(scope)], terms = terms, api.ClaimTerms{}
			return nil
		})
		return err
	})
	if err != nil {
		return api.TermsList{}, fmt.Errorf("list the terms of all sites: %w", err)
	}
	return list, nil
}
