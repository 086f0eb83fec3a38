package marketplace

import (
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
	"github.com/wayfare-market/wayfare/marketplace/offers"
	"github.com/wayfare-market/wayfare/marketplace/server"
)

// newAPI gives the HTTP API the use cases that it calls.
func (m *Market) newAPI(config Config) *server.API {
	network, search := config.Chain.Network(), m.ConsoleSearch.Search
	return server.New(server.Config{
		PublicURL: config.PublicURL,
		Market:    api.Market{Network: network.ID, Asset: network.USDC.String()}, Treasury: m.Addresses,
		Now: config.Now, Logger: config.Logger, DatabaseUnreachable: isUnreachable,

		Gate: m.Checkout.Gate, Checkout: m.Checkout,
		Offers: server.Offers{
			Search:    search,
			Resolve:   offers.Resolve{Search: search},
			Install:   offers.Install{Catalog: m.Catalog, Policy: config.Policy, Now: config.Now},
			TopUp:     offers.TopUp{},
			SiteFee:   offers.SiteFee{Sites: m.Sites, Now: config.Now},
			Bounty:    offers.Bounty{Requesters: m.Bounties.Requesters},
			Rejection: offers.Rejection{Requesters: m.Bounties.Requesters},
			Stake:     offers.Stake{Validators: m.Bounties.Validators},
		},

		Policy: config.Policy, Catalog: m.Catalog, Trust: m.Trust, Submissions: m.Submissions, Purges: m.Purges,
		Wallets: m.Wallets, Payouts: m.Payouts, Keys: m.Keys, Sessions: m.Sessions, Earnings: m.Earnings, Sites: m.Sites,
		Grounds: m.Grounds, Gas: m.Gas, Proofs: booklog.Proofs{DB: config.DB, Signer: config.SignerIdentity},
		Approvals: m.Approvals,
		Board:     m.Bounties.Board, Requesters: m.Bounties.Requesters, Workers: m.Bounties.Workers, Validators: m.Bounties.Validators,
	})
}
