package server

import (
	"cmp"
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Sites keeps owners' claims, and the terms that they set.
type Sites interface {
	Terms(ctx context.Context, origin string) (api.SiteTerms, error)
	TermsList(ctx context.Context, knownTag string) (api.TermsList, error)
	PaidFee(ctx context.Context, payer chain.Address, run string) (api.PaidSiteFee, error)
	Claims(ctx context.Context, wallet chain.Address) (api.Claims, error)
	Claim(ctx context.Context, wallet chain.Address, scope string) (api.Claim, error)
	Income(ctx context.Context, wallet chain.Address, scope string, days int) (api.SiteIncome, error)
	Verify(ctx context.Context, wallet chain.Address, scope string) (api.Claim, error)
	SetFee(ctx context.Context, wallet chain.Address, change api.SiteFeeChange) (api.Claim, error)
	SetDelisted(ctx context.Context, wallet chain.Address, change api.Delisting) (api.Claim, error)
}

type (
	byOrigin struct {
		Origin string `query:"origin"`
	}
	byTag struct {
		Tag string `query:"tag"`
	}
	byRun struct {
		Run string `param:"run"`
	}
	byScope struct {
		Scope string `query:"scope"`
	}
	incomeQuery struct {
		Scope string `query:"scope"`
		Days  *int   `query:"days"`
	}
)

func (s server) siteRoutes() []route {
	return []route{
		free("GET /v1/site-terms", "getSiteTerms", "What an origin's owner charges for a run.",
			func(ctx context.Context, in byOrigin) (api.SiteTerms, error) { return s.Sites.Terms(ctx, in.Origin) }),
		free("GET /v1/site-terms/all", "listSiteTerms",
			"The terms of every claimed site, for a caller that does not want to name one.",
			func(ctx context.Context, in byTag) (api.TermsList, error) { return s.Sites.TermsList(ctx, in.Tag) }),
		sold("POST /v1/site-fees", "paySiteFee", "Pay a site's owner for one run.",
			s.Offers.SiteFee, theBody[api.SiteFeeRequest]).taking(byWallet),
		signed("GET /v1/site-fees/{run}", "getSiteFee", "The fee that the wallet paid for a run.",
			func(ctx context.Context, by auth.Signer, in byRun) (api.PaidSiteFee, error) {
				return s.Sites.PaidFee(ctx, by.Wallet, in.Run)
			}),
		signed("GET /v1/claims", "listClaims", "The wallet's claims on sites, of which it has at most 500.",
			func(ctx context.Context, by auth.Signer, _ nothing) (api.Claims, error) {
				return s.Sites.Claims(ctx, by.Wallet)
			}),
		signed("GET /v1/claim", "getClaim", "One claim, with the proof that it needs.",
			func(ctx context.Context, by auth.Signer, in byScope) (api.Claim, error) {
				return s.Sites.Claim(ctx, by.Wallet, in.Scope)
			}),
		signed("GET /v1/claim/income", "getSiteIncome", "A claim's fees by day and by skill, for 30 days by default.",
			func(ctx context.Context, by auth.Signer, in incomeQuery) (api.SiteIncome, error) {
				return s.Sites.Income(ctx, by.Wallet, in.Scope, *cmp.Or(in.Days, new(30)))
			}),
		signed("POST /v1/claim/verification", "verifyClaim", "Have the market look for a claim's proof.",
			func(ctx context.Context, by auth.Signer, in with[api.ClaimRequest]) (api.Claim, error) {
				return s.Sites.Verify(ctx, by.Wallet, in.Body.Scope)
			}),
		signed("POST /v1/claim/fee", "setSiteFee", "Set the fee for a site, or for one of its skills.",
			func(ctx context.Context, by auth.Signer, in with[api.SiteFeeChange]) (api.Claim, error) {
				return s.Sites.SetFee(ctx, by.Wallet, in.Body)
			}),
		signed("POST /v1/claim/delisting", "setDelisted", "Take a site's skills off the market, or put them back.",
			func(ctx context.Context, by auth.Signer, in with[api.Delisting]) (api.Claim, error) {
				return s.Sites.SetDelisted(ctx, by.Wallet, in.Body)
			}),
	}
}
