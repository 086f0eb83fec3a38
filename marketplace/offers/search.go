package offers

import (
	"context"
	"encoding/json"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// An Index searches the catalogue.
type Index interface {
	Find(ctx context.Context, searcher chain.Address, request api.SearchRequest) (api.SearchResults, error)
	Resolve(ctx context.Context, searcher chain.Address, request api.SearchRequest) (api.Resolution, error)
}

// Search ranks skills by an intent. Its fee is the market's revenue.
type Search struct {
	Index  Index
	Policy policy.Source
}

// Price is the policy's search fee.
func (o Search) Price(ctx context.Context, request api.SearchRequest) (gate.Price, error) {
	if err := search.Check(request); err != nil {
		return gate.Price{}, err
	}
	current, err := o.Policy.Current(ctx)
	return gate.Price{Amount: current.SearchFee, Description: "One search of the catalogue"}, err
}

// Deliver implements Offer.
func (o Search) Deliver(
	ctx context.Context, purchase gate.Purchase, request api.SearchRequest,
) (api.SearchResults, sales.Sale, error) {
	found, err := o.Index.Find(ctx, purchase.Payer, request)
	return found, wholeTo(accounts.SearchRevenue, sales.Searches, purchase), err
}

// Resolve is a search that chooses one skill, if one clearly fits.
type Resolve struct{ Search Search }

// Price is that of a search.
func (o Resolve) Price(ctx context.Context, request api.ResolveRequest) (gate.Price, error) {
	return o.Search.Price(ctx, searchFor(request))
}

// Deliver implements Offer.
func (o Resolve) Deliver(ctx context.Context, purchase gate.Purchase, request api.ResolveRequest) (api.Resolution, sales.Sale, error) {
	found, err := o.Search.Index.Resolve(ctx, purchase.Payer, searchFor(request))
	return found, wholeTo(accounts.SearchRevenue, sales.Searches, purchase), err
}

func searchFor(asked api.ResolveRequest) api.SearchRequest {
	return api.SearchRequest{
		Query: asked.Intent, Site: asked.Site, Writes: asked.Writes, NeedsLogin: asked.NeedsLogin, MaxPrice: asked.MaxPrice,
		Products: asked.Products, Reads: asked.Reads,
	}
}

// ConsoleSearch sells a Search to a person who is signed in to the console, and so has no quote to sign.
type ConsoleSearch struct {
	Search   Search
	Checkout interface {
		SellToWallet(context.Context, gate.Purchase, checkout.DeliverFunc) ([]byte, error)
	}
}

// Buy pays for a search from wallet's funds, unless the fee has risen above the one that the person agreed to.
// The same idempotency key with the same request pays once.
func (o ConsoleSearch) Buy(
	ctx context.Context, wallet chain.Address, idempotencyKey string, request api.SearchRequest, agreed usdc.Amount,
) (results api.SearchResults, _ error) {
	price, err := o.Search.Price(ctx, request)
	if err != nil {
		return results, err
	}
	if price.Amount > agreed {
		return results, fault.Conflict.Errorf("a search now costs %s; load the page again", price.Amount)
	}
	asked, err := json.Marshal(request)
	if err != nil {
		return results, err
	}
	purchase := gate.Purchase{ID: idempotencyKey + string(asked), Payer: wallet, Amount: price.Amount}
	body, err := o.Checkout.SellToWallet(ctx, purchase, func(ctx context.Context, p gate.Purchase) ([]byte, sales.Sale, error) {
		found, sale, err := o.Search.Deliver(ctx, p, request)
		if err != nil {
			return nil, sale, err
		}
		body, err := json.Marshal(found)
		return body, sale, err
	})
	switch {
	case fault.KindOf(err) == fault.BalanceTooLow:
		// The console cannot offer a transfer instead, so here the refusal is final.
		return results, fault.InsufficientFunds.Errorf("this costs %s, which is more than the wallet has at the market",
			price.Amount)
	case fault.KindOf(err) == fault.AnswerExpired:
		return results, fault.Conflict.Errorf("%s", err)
	case err != nil:
		return results, err
	}
	err = json.Unmarshal(body, &results)
	return results, err
}
