package marketplace

import (
	"context"
	"encoding/json"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// BuySearch pays for a search from wallet's funds, if its fee is at most agreed. The same name and request pay once.
func (m *Market) BuySearch(ctx context.Context, wallet chain.Address, name string, request api.SearchRequest, agreed usdc.Amount) (none api.SearchResults, _ error) {
	if err := search.Check(request); err != nil {
		return none, err
	}
	current, err := m.Policy.Current(ctx)
	if err != nil {
		return none, err
	}
	if current.SearchFee > agreed {
		return none, fault.Conflict.Errorf("a search now costs %s; load the page again", current.SearchFee)
	}
	asked, err := json.Marshal(request)
	if err != nil {
		return none, err
	}
	purchase := gate.Purchase{ID: name + string(asked), Payer: wallet, Amount: current.SearchFee}
	return checkout.Buy(ctx, m.Checkout, purchase, func(ctx context.Context, purchase gate.Purchase) (api.SearchResults, sales.Sale, error) {
		results, err := m.Search.Find(ctx, wallet, request)
		return results, checkout.Search(purchase), err
	})
}
