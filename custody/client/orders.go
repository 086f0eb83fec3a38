package client

import (
	"context"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Vote brings an admin's signature to the signer, and returns what has become of the order. It may be repeated.
func (c *Client) Vote(ctx context.Context, order orders.Order, vote orders.Vote) (orders.Case, error) {
	return Call(ctx, c, custody.VoteRoute, custody.VoteRequest{Order: order, Vote: vote})
}

// Cases has the signer judge its orders, and returns all that it keeps.
func (c *Client) Cases(ctx context.Context) (cases []orders.Case, _ error) {
	var request custody.DocketRequest
	for {
		page, err := Call(ctx, c, custody.DocketRoute, request)
		if err != nil {
			return nil, err
		}
		cases = append(cases, page.Cases...)
		if !page.More || len(page.Cases) == 0 {
			return cases, nil
		}
		request.After = cases[len(cases)-1].Order.ID
	}
}

// Report ends an approved order. failure is empty if it was carried out.
func (c *Client) Report(ctx context.Context, id, failure string) (orders.Case, error) {
	return Call(ctx, c, custody.ReportRoute, custody.OrderReport{ID: id, Failure: failure})
}

// NameFirstAdmins gives admins to a signer that has none.
func (c *Client) NameFirstAdmins(ctx context.Context, admins []chain.Address) error {
	_, err := Call(ctx, c, custody.FirstAdminsRoute, admins)
	return err
}
