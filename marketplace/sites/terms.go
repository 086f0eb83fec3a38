package sites

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/verify"
)

// Terms returns the terms that the owner of an origin has set. An origin that nobody has claimed has no fee, and is not
// delisted.
func (s *Service) Terms(ctx context.Context, origin string) (api.SiteTerms, error) {
	of, err := originScope(origin)
	if err != nil {
		return api.SiteTerms{}, err
	}
	terms := api.SiteTerms{Origin: of.name, Site: of.site, ProbeKey: s.ProbeKey}
	var state api.ClaimState
	err = s.DB.QueryRow(ctx, `SELECT scope, state, wallet, fee, skill_fees, delisted FROM ruling_claim($1, $2)`,
		of.site, of.name).Scan(&terms.Scope, &state, &terms.Wallet, &terms.Fee, &terms.SkillFees, &terms.Delisted)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return api.SiteTerms{}, fmt.Errorf("read the terms of %s: %w", of.name, err)
	}
	if state != api.ClaimProven {
		terms.Wallet, terms.Fee, terms.SkillFees = "", 0, map[string]usdc.Amount{}
	}
	return terms, nil
}

// RequireListed refuses if the owner of any of the origins has delisted it.
func RequireListed(ctx context.Context, db ledger.Querier, origins ...string) error {
	for _, origin := range origins {
		of, err := originScope(origin)
		if err != nil {
			return err
		}
		var delisted bool
		if err := db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM ruling_claim($1, $2) WHERE delisted)`,
			of.site, of.name).Scan(&delisted); err != nil {
			return fmt.Errorf("read the terms of %s: %w", of.name, err)
		}
		if delisted {
			return fault.Forbidden.Errorf("the owner of %s has delisted it from this market", of.name)
		}
	}
	return nil
}

// A Guard is a transport that refuses requests to delisted origins, whichever skill, step or redirect leads there.
type Guard struct {
	DB   ledger.Querier
	Next http.RoundTripper
}

// RoundTrip implements http.RoundTripper.
func (g Guard) RoundTrip(r *http.Request) (*http.Response, error) {
	err := RequireListed(r.Context(), g.DB, r.URL.Scheme+"://"+r.URL.Host)
	if err == nil {
		return g.Next.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close()
	}
	refusal, refused := errors.AsType[*fault.Error](err)
	switch {
	case !refused:
		// The market's own database failed. CodeBusy keeps that from counting as a failure of the skill.
		return nil, &verify.WithheldError{
			Code: verify.CodeBusy, Reason: "the market could not read the site's terms; try again later",
		}
	case refusal.Kind == fault.Forbidden:
		return nil, &verify.WithheldError{Code: verify.CodeDelisted, Reason: refusal.Message}
	}
	return nil, err
}
