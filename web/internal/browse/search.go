package browse

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func offerSearch(v *page.Visit) (page.Answer, error) {
	current, err := v.Policy.Current(v.Context())
	funds, failure := accounts.FundsOf(v.Context(), v.DB, v.Wallet())
	return page.Show("Search", searchPage(current.SearchFee, funds.Total()), errors.Join(err, failure))
}

func search(v *page.Visit) (page.Answer, error) {
	agreed, err := v.Dollars("fee")
	if err != nil {
		return page.Answer{}, err
	}
	found, err := v.BuySearch(v.Context(), v.Wallet(), v.Once(), api.SearchRequest{Query: v.Field("query"), Site: v.Field("site")}, agreed)
	if err != nil {
		return page.Answer{}, err
	}
	funds, err := accounts.FundsOf(v.Context(), v.DB, v.Wallet())
	return page.Show("Search", results(found, funds.Total()), err)
}
