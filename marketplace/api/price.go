package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/pricing"
	"github.com/wayfare-market/wayfare/x402/wallet"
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
	// Rediscovery is equation 2 for the current version.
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

// SearchFor is Search for at most fee.
func (c Client) SearchFor(ctx context.Context, request SearchRequest, fee usdc.Amount) (SearchResults, wallet.Receipt, error) {
	return buy[SearchResults](ctx, c, "/v1/search", request, fee)
}

const (
	browseTimeout  = 30 * time.Second
	maxBrowseBytes = 4 << 20
)

// browse gets what is free to anybody.
func browse[T any](ctx context.Context, c Client, path string) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, browseTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.URL, "/")+path, nil)
	if err != nil {
		return answer, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBrowseBytes))
	if err == nil && response.StatusCode != http.StatusOK {
		return answer, problemIn(wallet.Response{Status: response.StatusCode, Body: body})
	}
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	if err != nil {
		return answer, fmt.Errorf("read the answer of %s: %w", request.URL, err)
	}
	return answer, nil
}
