package browse

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func (p Pages) offerSearch(r *page.Request) (page.Answer, error) {
	current, err := p.Policy.Current(r.Context())
	funds, failure := p.Wallets.Funds(r.Context(), r.Wallet())
	return page.Show("Search", searchPage(current.SearchFee, funds.Total()), errors.Join(err, failure))
}

func (p Pages) search(r *page.Request) (page.Answer, error) {
	agreed, err := r.Dollars("fee")
	if err != nil {
		return page.Answer{}, err
	}
	request := api.SearchRequest{Query: r.Field("query"), Site: r.Field("site")}
	found, err := p.Search.Buy(r.Context(), r.Wallet(), r.IdempotencyKey(), request, agreed)
	if fault.KindOf(err) == fault.InsufficientFunds {
		err = fault.WithAdvice(err, "; add to it with `wayfare wallet top-up 1`")
	}
	if err != nil {
		return page.Answer{}, err
	}
	funds, err := p.Wallets.Funds(r.Context(), r.Wallet())
	return page.Show("Search", results(found, funds.Total()), err)
}
