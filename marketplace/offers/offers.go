// Package offers holds everything that the market charges for, with one type for each.
//
// An offer has two methods. Price says what a request costs, or refuses it before anybody pays. Deliver runs once the
// money is certain, and returns the answer and a sales.Sale that says where the price goes. Neither writes anything:
// the checkout commits the sale.
//
// To add a fee, add an offer here, and a `sold` route for it in marketplace/server.
package offers

import (
	"context"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// An Offer is something that can be bought with a Request, and gives an Answer.
type Offer[Request, Answer any] interface {
	Price(context.Context, Request) (gate.Price, error)
	// Deliver must share out exactly the purchase's amount, which is the price that was quoted and may not be today's.
	Deliver(context.Context, gate.Purchase, Request) (Answer, sales.Sale, error)
}

// wholeTo is the sale that gives the whole price to one account.
func wholeTo(to ledger.Account, kind string, purchase gate.Purchase) sales.Sale {
	return sales.Sale{Kind: kind, Shares: []sales.Share{{To: to, Amount: purchase.Amount}}}
}
