// Package api holds the wire types of the market's HTTP API, and its Go client.
// Every amount is a whole number of micro-USDC.
package api

import "context"

// IdempotencyHeader makes a purchase by API key safe to send again.
const IdempotencyHeader = "Idempotency-Key"

// Reasons for refusing an API key, beside the gate's.
const (
	InvalidKey  = "invalid_key"
	CapExceeded = "cap_exceeded"
)

// A Problem is a refusal, in the shape of RFC 9457.
type Problem struct { //nolint:errname // The RFC names it.
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Code is the reason for a program.
	Code string `json:"code"`
}

func (p *Problem) Error() string { return p.Detail }

// Market describes a market to a caller that has not paid yet.
type Market struct {
	Network  string `json:"network"`
	Asset    string `json:"asset"`
	Treasury string `json:"treasury"`
}

// Market says where the market is paid. It needs no wallet.
func (c Client) Market(ctx context.Context) (Market, error) {
	return browse[Market](ctx, c, "/v1/market")
}

// Sandbox is the contents of sandbox.json, and the answer to GET /sandbox.
type Sandbox struct {
	MarketURL      string `json:"market_url"`
	RPCURL         string `json:"rpc_url"`
	FacilitatorURL string `json:"facilitator_url"`
}

// A FaucetRequest asks a sandbox for test USDC.
type FaucetRequest struct {
	Address string `json:"address"`
}
