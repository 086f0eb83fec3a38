package api

import (
	"context"
	"net/url"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/pricing"
)

// Fees are what the market charges under the policy in force.
type Fees struct {
	Policy  int           `json:"policy"`
	Search  usdc.Amount   `json:"search"`
	Install pricing.Range `json:"install"`
}

// A Price is an install's price at one time, with the terms that gave it.
type Price struct {
	pricing.Price
	// Policy is the version that gave the range.
	Policy int       `json:"policy"`
	At     time.Time `json:"at"`
}

// A PricePage explains the price on a skill's listing.
type PricePage struct {
	Skill string     `json:"skill"`
	State SkillState `json:"state"`
	Price Price      `json:"price"`
	// Rediscovery estimates what learning the current version again would cost (the paper's equation 2).
	Rediscovery pricing.Rediscovery `json:"rediscovery"`
	// History has the first price and each change of amount, newest first.
	History []Price `json:"history"`
	// Next is the cursor of the next page of History, if there is one.
	Next string `json:"next,omitempty"`
}

// Fees returns what the market charges. It needs no wallet.
func (c Client) Fees(ctx context.Context) (Fees, error) { return browse[Fees](ctx, c, "/v1/fees") }

// Listing returns what anybody may know of a skill. It needs no wallet.
func (c Client) Listing(ctx context.Context, id string) (Listing, error) {
	return browse[Listing](ctx, c, "/v1/skills/"+url.PathEscape(id))
}

// Price explains a skill's price. It needs no wallet. The first page's cursor is empty.
func (c Client) Price(ctx context.Context, id, cursor string) (PricePage, error) {
	return browse[PricePage](ctx, c, "/v1/skills/"+url.PathEscape(id)+"/price?cursor="+url.QueryEscape(cursor))
}
