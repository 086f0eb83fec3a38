package server

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Approvals keeps the orders that admins sign. It cannot approve one: only the signer can.
type Approvals interface {
	RequireAdmin(ctx context.Context, wallet chain.Address) error
	List(ctx context.Context, cursor string) (api.Orders, error)
	Order(ctx context.Context, id string) (api.Order, error)
	Propose(ctx context.Context, kind string, values []string, by adminlog.By) (api.Order, error)
	Vote(ctx context.Context, admin chain.Address, id string, vote api.OrderVote) (api.Order, error)
}

func (s server) orderRoutes() []route {
	return []route{
		forAdmins(s, "GET /v1/orders", "listOrders", "The treasury's orders, open ones first.",
			func(ctx context.Context, _ chain.Address, in paged) (api.Orders, error) {
				return s.Approvals.List(ctx, in.Cursor)
			}),
		forAdmins(s, "GET /v1/orders/{id}", "getOrder", "An order, with the text that admins sign.",
			func(ctx context.Context, _ chain.Address, in byID) (api.Order, error) {
				return s.Approvals.Order(ctx, in.ID)
			}),
		forAdmins(s, "POST /v1/orders", "proposeOrder", "Open an order. Nothing happens until admins sign it.",
			func(ctx context.Context, admin chain.Address, in with[api.Proposal]) (api.Order, error) {
				by := adminlog.By{Actor: admin.String(), Reason: in.Body.Reason}
				return s.Approvals.Propose(ctx, in.Body.Action, in.Body.Values, by)
			}),
		forAdmins(s, "POST /v1/orders/{id}/votes", "voteOnOrder", "Approve or cancel an order with the wallet's signature of it.",
			func(ctx context.Context, admin chain.Address, in idWith[api.OrderVote]) (api.Order, error) {
				return s.Approvals.Vote(ctx, admin, in.ID, in.Body)
			}),
	}
}

// forAdmins is a signed route that refuses any other wallet.
func forAdmins[In, Out any](
	s server, pattern, id, summary string, serve func(context.Context, chain.Address, In) (Out, error),
) route {
	return signed(pattern, id, "For admins. "+summary, func(ctx context.Context, by auth.Signer, in In) (out Out, _ error) {
		if err := s.Approvals.RequireAdmin(ctx, by.Wallet); err != nil {
			return out, err
		}
		return serve(ctx, by.Wallet, in)
	})
}
