package api_test

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/dev/example"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// A client pays for a search, and then for the skill that it found.
func Example() {
	t := new(example.T)
	defer t.End()
	market := testmarket.New(t)
	market.List(market.Buyer(0), "Find stock in the shop")
	funded := market.Buyer(usdc.Dollar).Wallet // Yours comes from wallet.Open.

	ctx := context.Background()
	client := api.Client{URL: market.URL, Wallet: funded, AutoTopUp: 10 * usdc.Cent}
	found, receipt, err := client.Search(ctx, api.SearchRequest{Query: "find stock"}, api.AnyPrice)
	if err != nil {
		fmt.Println(err)
		return
	}
	best := found.Results[0]
	fmt.Println(best.Description, "for a search fee of", receipt.Amount)

	source, _, err := client.Install(ctx, best.ID, best.Price)
	if err != nil {
		fmt.Println(err)
		return
	}
	bought, err := skill.Parse([]byte(source.YAML))
	fmt.Println(bought.Steps[0].Path, err)
	// Output:
	// Find stock in the shop for a search fee of $0.001
	// /stock <nil>
}
