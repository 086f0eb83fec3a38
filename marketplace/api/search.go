package api

import (
	"context"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// Search pays at most fee for one query.
func (c Client) Search(ctx context.Context, request SearchRequest, fee usdc.Amount) (SearchResults, wallet.Receipt, error) {
	return buy[SearchResults](ctx, c, "/v1/search"+saysFormat, request, fee)
}

// Resolve is Search, with the market choosing among the results.
func (c Client) Resolve(ctx context.Context, request ResolveRequest, fee usdc.Amount) (Resolution, wallet.Receipt, error) {
	return buy[Resolution](ctx, c, "/v1/intent/resolve"+saysFormat, request, fee)
}

// MaxSearchProducts is how many products one search may name.
const MaxSearchProducts = 100

// A SearchRequest says what the caller wants done. It never carries inputs.
type SearchRequest struct {
	Query string `json:"query"`
	// Site, if set, keeps the results to that site. A host or a URL of it will do.
	Site string `json:"site,omitempty"`
	// Products, if set, keeps the results to the skills of these products, and to those of any Site. It has at most 100 ids.
	Products []string `json:"products,omitempty"`
	// Writes, if set, keeps only writes, or only reads.
	Writes *bool `json:"writes,omitempty"`
	// NeedsLogin, if set, keeps only skills that sign in, or only those that do not.
	NeedsLogin *bool `json:"needs_login,omitempty"`
	// MaxPrice, if set, is the most that an install may cost.
	MaxPrice *usdc.Amount `json:"max_price,omitempty"`
	// Limit is at most 50; the default is 10.
	Limit int `json:"limit,omitempty"`
	// Reads is the N of the newest wayfare/vN that the caller reads. The market sets it from the request's address.
	Reads int `json:"-"`
}

// A ResolveRequest is a SearchRequest whose query is called an intent.
type ResolveRequest struct {
	Intent     string       `json:"intent"`
	Site       string       `json:"site,omitempty"`
	Products   []string     `json:"products,omitempty"`
	Writes     *bool        `json:"writes,omitempty"`
	NeedsLogin *bool        `json:"needs_login,omitempty"`
	MaxPrice   *usdc.Amount `json:"max_price,omitempty"`
	// Reads is as in SearchRequest.
	Reads int `json:"-"`
}

// SearchResults are the skills above the relevance floor, best first.
type SearchResults struct {
	Results []Result `json:"results"`
	// Lexical is set when the embedding model was down, so that only words were matched.
	Lexical bool `json:"lexical,omitempty"`
	// TooNew counts the skills that were found in a newer format than the caller reads. Most are not in Results.
	TooNew int `json:"too_new,omitempty"`
	// Message is for a person, when nothing fits, Lexical is set or skills in a newer format were found.
	Message string `json:"message,omitempty"`
}

// A Fit says how an intent was resolved.
type Fit string

// The fits.
const (
	// Resolved has the one skill that surely does what was asked.
	Resolved Fit = "resolved"
	// Ambiguous has candidates, of which none or several surely fit.
	Ambiguous Fit = "ambiguous"
	// NoFit has nothing above the relevance floor.
	NoFit Fit = "no_fit"
)

// A Resolution is the market's choice for an intent.
type Resolution struct {
	Status     Fit      `json:"status"`
	Best       *Result  `json:"best,omitempty"`
	Candidates []Result `json:"candidates,omitempty"`
	// Lexical and Message are as in SearchResults.
	Lexical bool   `json:"lexical,omitempty"`
	Message string `json:"message,omitempty"`
}

// A Result is one skill that a search found.
type Result struct {
	Listing
	Score Score `json:"score"`
	// Owned is set if the wallet that paid for the search may fetch the skill free of charge.
	Owned bool `json:"owned"`
}

// A Score is a rank and its parts, each from 0 to 1. Total is the weighted parts, less Penalty.
type Score struct {
	Total        float64 `json:"total"`
	Similarity   float64 `json:"similarity"`
	Reliability  float64 `json:"reliability"`
	Freshness    float64 `json:"freshness"`
	Verification float64 `json:"verification"`
	// Penalty is what a deprecated skill loses.
	Penalty float64 `json:"penalty,omitempty"`
}
