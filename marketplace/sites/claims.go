package sites

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Claim returns the state of wallet's claim to a site or origin, and the proof that it should publish. It checks and
// stores nothing.
func (s *Service) Claim(ctx context.Context, wallet chain.Address, name string) (api.Claim, error) {
	of, err := parseScope(name)
	if err != nil {
		return api.Claim{}, err
	}
	claims, err := s.claims(ctx, wallet, of.name)
	if err == nil && len(claims) == 1 {
		return claims[0], nil
	}
	return api.Claim{
		Scope: of.name, Site: of.site, State: api.ClaimUnproven,
		Proof: s.proofOf(of, wallet.String()), SkillFees: map[string]usdc.Amount{},
	}, err
}

// Claims lists all of wallet's claims.
func (s *Service) Claims(ctx context.Context, wallet chain.Address) (api.Claims, error) {
	claims, err := s.claims(ctx, wallet, "")
	return api.Claims{Claims: claims}, err
}

// claims returns wallet's claim to one scope, or all its claims if name is empty. For a claim that is waiting, Change
// is its own takeover. For any other, Change is the next takeover by another wallet that would affect it.
func (s *Service) claims(ctx context.Context, wallet chain.Address, name string) ([]api.Claim, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT scope, site, state, problem, fee, skill_fees, delisted, checked_at, due_at,
			scope <> site AND EXISTS (SELECT FROM site_claims WHERE scope = own.site AND state = 'proven'),
			(SELECT json_build_object('wallet', wallet, 'at', takes_over_at) FROM site_claims
				WHERE state = 'waiting' AND (own.state = 'waiting') = (wallet = own.wallet)
					AND (scope = own.scope OR own.state <> 'waiting' AND (scope = own.site OR site = own.scope))
				ORDER BY takes_over_at LIMIT 1)
		FROM site_claims own WHERE wallet = $1 AND $2 IN ('', scope) ORDER BY scope`, wallet.String(), name)
	claims, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (c api.Claim, err error) {
		err = row.Scan(&c.Scope, &c.Site, &c.State, &c.Problem, &c.Fee, &c.SkillFees, &c.Delisted,
			&c.CheckedAt, &c.NextCheckAt, &c.Outranked, &c.Change)
		c.Proof = s.proofOf(scope{c.Scope, c.Site}, wallet.String())
		return c, err
	})
	if err != nil {
		return nil, fmt.Errorf("read the claims of %s: %w", wallet, err)
	}
	return claims, nil
}
