package server

import (
	"cmp"
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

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
		free("GET /v1/site-terms/all", "listSiteTerms", "The terms of every claimed site, for a caller that does not want to name one.",
			func(ctx context.Context, in byTag) (api.TermsList, error) { return s.Sites.TermsList(ctx, in.Tag) }),
		sold("POST /v1/site-fees", "paySiteFee", "Pay a site's owner for one run.", s.siteFeePrice, s.paySiteFee).taking(byWallet),
		signed("GET /v1/site-fees/{run}", "getSiteFee", "The fee that the wallet paid for a run.",
			func(ctx context.Context, by checkout.Signer, in byRun) (api.PaidSiteFee, error) {
				return s.Sites.PaidFee(ctx, by.Wallet, in.Run)
			}),
		signed("GET /v1/claims", "listClaims", "The wallet's claims on sites, of which it has at most 500.",
			func(ctx context.Context, by checkout.Signer, _ nothing) (api.Claims, error) {
				return s.Sites.Claims(ctx, by.Wallet)
			}),
		signed("GET /v1/claim", "getClaim", "One claim, with the proof that it needs.",
			func(ctx context.Context, by checkout.Signer, in byScope) (api.Claim, error) {
				return s.Sites.Claim(ctx, by.Wallet, in.Scope)
			}),
		signed("GET /v1/claim/income", "getSiteIncome", "A claim's fees by day and by skill, for 30 days by default.",
			func(ctx context.Context, by checkout.Signer, in incomeQuery) (api.SiteIncome, error) {
				return s.Sites.Income(ctx, by.Wallet, in.Scope, *cmp.Or(in.Days, new(30)))
			}),
		signed("POST /v1/claim/verification", "verifyClaim", "Have the market look for a claim's proof.",
			func(ctx context.Context, by checkout.Signer, in with[api.ClaimRequest]) (api.Claim, error) {
				return s.Sites.Verify(ctx, by.Wallet, in.Body.Scope)
			}),
		signed("POST /v1/claim/fee", "setSiteFee", "Set the fee for a site, or for one of its skills.",
			func(ctx context.Context, by checkout.Signer, in with[api.SiteFeeChange]) (api.Claim, error) {
				return s.Sites.SetFee(ctx, by.Wallet, in.Body)
			}),
		signed("POST /v1/claim/delisting", "setDelisted", "Take a site's skills off the market, or put them back.",
			func(ctx context.Context, by checkout.Signer, in with[api.Delisting]) (api.Claim, error) {
				return s.Sites.SetDelisted(ctx, by.Wallet, in.Body)
			}),
	}
}

func (s server) siteFeePrice(ctx context.Context, in with[api.SiteFeeRequest]) (gate.Price, error) {
	debt, err := s.Sites.Debt(ctx, in.Body)
	return gate.Price{Amount: debt.Amount, Description: "One run on " + debt.Scope}, err
}

// paySiteFee asks again what is due, since the proof may have lapsed after the quote.
func (s server) paySiteFee(ctx context.Context, purchase gate.Purchase, in with[api.SiteFeeRequest]) (api.PaidSiteFee, sales.Sale, error) {
	debt, err := s.Sites.Debt(ctx, in.Body)
	if err != nil {
		return api.PaidSiteFee{}, sales.Sale{}, err
	}
	sale, paid, err := s.Checkout.SiteFee(purchase, debt)
	return paid, sale, err
}
