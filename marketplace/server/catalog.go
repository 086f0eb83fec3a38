package server

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

type skillPage struct {
	ID     string `param:"id"`
	Cursor string `query:"cursor"`
}

type sizedSkillPage struct {
	ID     string `param:"id"`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit"`
}

func (p sizedSkillPage) cursor() api.PageQuery {
	return api.PageQuery{Cursor: p.Cursor, Limit: p.Limit}
}

type repairsPage struct {
	Site   string `query:"site"`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit"`
}

func (s server) catalogRoutes() []route {
	return []route{
		free("GET /v1/fees", "getFees", "The search fee, and the range of install prices.",
			func(ctx context.Context, _ nothing) (api.Fees, error) {
				current, err := s.Policy.Current(ctx)
				return api.Fees{Policy: current.Version, Search: current.SearchFee, Install: current.InstallPrice}, err
			}),
		free("GET /v1/skills/{id}", "getListing", "What anybody may know of a skill.",
			func(ctx context.Context, in byID) (api.Listing, error) { return s.Catalog.Listing(ctx, in.ID) }),
		free("GET /v1/skills/{id}/price", "getPrice", "A skill's price, its factors, and a page of its history.",
			func(ctx context.Context, in sizedSkillPage) (api.PricePage, error) {
				return s.Catalog.Price(ctx, in.ID, in.cursor())
			}),
		sold("POST /v1/skills/{id}/install", "install", "Buy a skill, with all its later versions.", s.installPrice, s.install),
		signed("GET /v1/skills/{id}/source", "getSource", "The current version of a skill that the wallet owns.",
			func(ctx context.Context, by checkout.Signer, in byID) (api.Source, error) {
				return s.Catalog.Source(ctx, by.Wallet, in.ID)
			}),
		signed("GET /v1/skills/{id}/versions", "listVersions", "A skill's versions, with the changes that the wallet may see.",
			func(ctx context.Context, by checkout.Signer, in skillPage) (api.Versions, error) {
				return s.Catalog.Versions(ctx, by.Wallet, in.ID, in.Cursor)
			}),
		free("GET /v1/skills/{id}/checks", "listChecks", "The market's latest checks of a skill.",
			func(ctx context.Context, in sizedSkillPage) (api.Checks, error) {
				return s.Trust.Checks(ctx, in.ID, in.cursor())
			}),
		signed("POST /v1/skills/{id}/feedback", "giveFeedback", "Say whether a bought skill worked.",
			func(ctx context.Context, by checkout.Signer, in idWith[api.Feedback]) (api.FeedbackReceipt, error) {
				return s.Trust.Feedback(ctx, by.Wallet, in.ID, in.Body)
			}),
		signed("POST /v1/skills/{id}/misfit", "reportMisfit", "Say that a bought skill was not what was asked for.", onID(s.Trust.Misfit)),
		free("GET /v1/repairs", "listRepairs", "The skills that are failing or have drifted.",
			func(ctx context.Context, in repairsPage) (api.HealthPage, error) {
				return s.Trust.Repairs(ctx, in.Site, api.PageQuery{Cursor: in.Cursor, Limit: in.Limit})
			}),
	}
}

func (s server) installPrice(ctx context.Context, in byID) (gate.Price, error) {
	listing, err := s.Catalog.Offer(ctx, in.ID)
	return gate.Price{Amount: listing.Price, Description: "Install " + listing.ID}, err
}

func (s server) install(ctx context.Context, purchase gate.Purchase, in byID) (source api.Source, sale sales.Sale, _ error) {
	goods, err := s.Catalog.Goods(ctx, in.ID)
	if err != nil {
		return source, sale, err
	}
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return source, sale, err
	}
	earners, err := s.Catalog.Earners(ctx, goods.ID, current.Attribution)
	if err != nil {
		return source, sale, err
	}
	return goods.Source, s.Checkout.Install(purchase, goods, earners, current), nil
}
