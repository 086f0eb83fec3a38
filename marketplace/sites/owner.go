package sites

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// maxSkillFees keeps a site's terms small enough for every agent to fetch.
const maxSkillFees = 1000

// SetFee changes the fee of a scope that wallet has proven, or of one skill in it.
func (s *Service) SetFee(ctx context.Context, wallet chain.Address, change api.SiteFeeChange) (api.Claim, error) {
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return api.Claim{}, err
	}
	switch allowed, fee := current.SiteFee, change.Fee; {
	case change.Skill != "" && !skill.ValidID(change.Skill):
		return api.Claim{}, fault.Invalid.Errorf("%.120q is not a skill's id", change.Skill)
	case fee == nil && change.Skill == "":
		return api.Claim{}, fault.Invalid.Errorf("give the site's fee, which is zero for none")
	case fee != nil && *fee != 0 && (*fee < allowed.Lowest || *fee > allowed.Highest):
		return api.Claim{}, fault.Invalid.Errorf("a fee is from %s to %s, or zero for none, and not %s",
			allowed.Lowest, allowed.Highest, *fee)
	}
	return s.editTerms(ctx, wallet, change.Scope, func(tx pgx.Tx, of scope, terms *api.SiteTerms) error {
		if err := s.retireFee(ctx, tx, of, change.Skill, terms.FeeOf(change.Skill)); err != nil {
			return err
		}
		switch {
		case change.Skill == "":
			terms.Fee = *change.Fee
		case change.Fee == nil:
			delete(terms.SkillFees, change.Skill)
		default:
			if terms.SkillFees[change.Skill] = *change.Fee; len(terms.SkillFees) > maxSkillFees {
				return fault.Conflict.Errorf("at most %d skills can have fees of their own", maxSkillFees)
			}
			return requireSkill(ctx, tx, of, change.Skill)
		}
		return nil
	})
}

func requireSkill(ctx context.Context, tx pgx.Tx, of scope, id string) error {
	var listed bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM skills WHERE id = $1 AND $2 IN (site, origin))`,
		id, of.name).Scan(&listed)
	if err == nil && !listed {
		err = fault.NotFound.Errorf("the market has no skill %s for %s", id, of.name)
	}
	return err
}

// SetDelisted takes the skills of a scope that wallet has proven out of the market, or puts them back.
func (s *Service) SetDelisted(ctx context.Context, wallet chain.Address, change api.Delisting) (api.Claim, error) {
	if change.Delisted == nil {
		return api.Claim{}, fault.Invalid.Errorf("give delisted as true or false")
	}
	return s.editTerms(ctx, wallet, change.Scope, func(_ pgx.Tx, _ scope, terms *api.SiteTerms) error {
		terms.Delisted = *change.Delisted
		return nil
	})
}

func (s *Service) editTerms(
	ctx context.Context, wallet chain.Address, name string, edit func(pgx.Tx, scope, *api.SiteTerms) error,
) (api.Claim, error) {
	of, err := parseScope(name)
	if err != nil {
		return api.Claim{}, err
	}
	err = s.withSiteLock(ctx, of, func(tx pgx.Tx) error {
		var terms api.SiteTerms
		state := api.ClaimUnproven
		err := tx.QueryRow(ctx, `SELECT state, fee, skill_fees, delisted FROM site_claims WHERE scope = $1 AND wallet = $2`,
			of.name, wallet.String()).Scan(&state, &terms.Fee, &terms.SkillFees, &terms.Delisted)
		switch {
		case err != nil && !errors.Is(err, pgx.ErrNoRows):
			return err
		case state == api.ClaimWaiting:
			return fault.Forbidden.Errorf("this wallet has no say over %s until its wait is over", of.name)
		case state != api.ClaimProven:
			return fault.Forbidden.Errorf("this wallet's claim of %s is %s: publish its proof, and verify it", of.name, state)
		}
		if err := edit(tx, of, &terms); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `
			UPDATE site_claims SET (fee, skill_fees, delisted) = ($3, $4, $5) WHERE scope = $1 AND wallet = $2`,
			of.name, wallet.String(), terms.Fee, terms.SkillFees, terms.Delisted)
		return err
	})
	if err != nil {
		return api.Claim{}, fmt.Errorf("change the terms of %s: %w", of.name, err)
	}
	return s.Claim(ctx, wallet, of.name)
}
