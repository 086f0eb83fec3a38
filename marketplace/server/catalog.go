package server

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Catalog reads listed skills.
type Catalog interface {
	Listing(ctx context.Context, id string) (api.Listing, error)
	Skills(ctx context.Context, of api.SkillsQuery) (api.SkillPage, error)
	Products(ctx context.Context, knownTag string) (api.ProductList, error)
	Price(ctx context.Context, id string, at api.PageQuery) (api.PricePage, error)
	Source(ctx context.Context, wallet chain.Address, id string, reads int) (api.Source, error)
	Versions(ctx context.Context, wallet chain.Address, id, cursor string) (api.Versions, error)
}

// Trust shows the market's checks, and takes buyers' reports.
type Trust interface {
	Checks(ctx context.Context, id string, at api.PageQuery) (api.Checks, error)
	Repairs(ctx context.Context, site string, at api.PageQuery) (api.HealthPage, error)
	Feedback(ctx context.Context, wallet chain.Address, id string, report api.Feedback) (api.FeedbackReceipt, error)
	Misfit(ctx context.Context, wallet chain.Address, id string) (api.MisfitReceipt, error)
}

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

type skillsPage struct {
	Site    string `query:"site"`
	Product string `query:"product"`
	Cursor  string `query:"cursor"`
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
		free("GET /v1/products", "listProducts", "Every product's fingerprints, for a caller that does not want to name a host.",
			func(ctx context.Context, in byTag) (api.ProductList, error) { return s.Catalog.Products(ctx, in.Tag) }),
		free("GET /v1/skills", "listSkills", "The skills of a site, or of a product.",
			func(ctx context.Context, in skillsPage) (api.SkillPage, error) {
				return s.Catalog.Skills(ctx, api.SkillsQuery(in))
			}),
		free("GET /v1/skills/{id}", "getListing", "What anybody may know of a skill.",
			func(ctx context.Context, in byID) (api.Listing, error) { return s.Catalog.Listing(ctx, in.ID) }),
		free("GET /v1/skills/{id}/price", "getPrice", "A skill's price, its factors, and a page of its history.",
			func(ctx context.Context, in sizedSkillPage) (api.PricePage, error) {
				return s.Catalog.Price(ctx, in.ID, in.cursor())
			}),
		sold("POST /v1/skills/{id}/install", "install", "Buy a skill, with all its later versions.",
			s.Offers.Install, installRequest),
		signed("GET /v1/skills/{id}/source", "getSource",
			"The newest version that the caller reads of a skill that the wallet owns.",
			func(ctx context.Context, by auth.Signer, in readerByID) (api.Source, error) {
				return s.Catalog.Source(ctx, by.Wallet, in.ID, in.Format.number())
			}),
		signed("GET /v1/skills/{id}/versions", "listVersions", "A skill's versions, with the changes that the wallet may see.",
			func(ctx context.Context, by auth.Signer, in skillPage) (api.Versions, error) {
				return s.Catalog.Versions(ctx, by.Wallet, in.ID, in.Cursor)
			}),
		free("GET /v1/skills/{id}/checks", "listChecks", "The market's latest checks of a skill.",
			func(ctx context.Context, in sizedSkillPage) (api.Checks, error) {
				return s.Trust.Checks(ctx, in.ID, in.cursor())
			}),
		signed("POST /v1/skills/{id}/feedback", "giveFeedback", "Say whether a bought skill worked.",
			func(ctx context.Context, by auth.Signer, in idWith[api.Feedback]) (api.FeedbackReceipt, error) {
				return s.Trust.Feedback(ctx, by.Wallet, in.ID, in.Body)
			}),
		signed("POST /v1/skills/{id}/misfit", "reportMisfit", "Say that a bought skill was not what was asked for.",
			onID(s.Trust.Misfit)),
		free("GET /v1/repairs", "listRepairs", "The skills that are failing or have drifted.",
			func(ctx context.Context, in repairsPage) (api.HealthPage, error) {
				return s.Trust.Repairs(ctx, in.Site, api.PageQuery{Cursor: in.Cursor, Limit: in.Limit})
			}),
	}
}
