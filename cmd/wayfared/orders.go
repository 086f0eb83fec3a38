package main

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/approvals"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/statement"
)

// openApprovals needs no pinned identity. It only opens orders, and the real signer refuses one that names another.
func openApprovals(ctx context.Context, market backends) (*approvals.Service, error) {
	stated, identity, err := statement.Read(ctx, market.DB, custody.Identity{})
	if err != nil {
		return nil, err
	}
	network, err := payout.NetworkID(ctx, market.DB)
	return &approvals.Service{
		DB: market.DB, Network: network, Identity: identity,
		Statement: func(context.Context) (custody.Statement, error) { return stated, nil },
		Payouts:   payouts(market), Sales: sales.Service{DB: market.DB, Now: time.Now}, Admins: admins(market), Now: time.Now,
	}, err
}

// An openedOrder is what a command prints when its action has to wait for admins.
type openedOrder struct {
	Order api.Order `json:"order"`
}

func (a *app) printOpened(order api.Order) error {
	text := fmt.Sprintf("This takes an order, and nothing has been done yet.\n\n%s\n\n%s", order.Text, order.Progress())
	if order.State == orders.Waiting {
		text += "\nTwo admins, or a market's only admin, sign it with:\n  wayfare admin approve " + order.ID
	}
	return a.print(openedOrder{order}, text)
}
