package markets

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// Products returns a market's current list of products. The stored copy only spares fetching an unchanged one. A market
// that knows nothing of products has an empty list.
func (g *Gateway) Products(ctx context.Context, market string) (api.ProductList, error) {
	path := g.home.Path("terms", home.FileName(market)+".products.json")
	var known api.ProductList
	if home.ReadJSON(path, &known) != nil {
		known = api.ProductList{}
	}
	list, err := api.Client{URL: market}.Products(ctx, known)
	if api.IsNotFound(err) {
		return api.ProductList{}, nil
	}
	if err != nil {
		return api.ProductList{}, fmt.Errorf("fetch the list of products: %w", err)
	}
	if data, err := json.Marshal(list); err == nil && list.Tag != known.Tag {
		_ = home.WritePrivate(path, data) // Without the file, the next search only fetches the list again.
	}
	return list, nil
}
