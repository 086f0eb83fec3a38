package checkout

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// Buy is Sell for a caller that has proved the payer itself. It spends the payer's
// funds if deliver succeeds. An ID buys once, and afterwards gives the same answer.
func Buy[T any](ctx context.Context, c *Checkout, purchase gate.Purchase, deliver func(context.Context, gate.Purchase) (T, sales.Sale, error)) (goods T, _ error) {
	purchase.ID = scopedID(purchase.Payer.String(), "direct "+purchase.ID)
	s := spend{Purchase: purchase, repeatable: true, authorize: func(context.Context, pgx.Tx) error { return nil }}
	var failure error
	answer, err := c.spend(ctx, s, func(ctx context.Context) gate.Answer {
		goods, sale, err := deliver(ctx, purchase)
		answer := gate.Answer{Status: http.StatusOK, Header: http.Header{}}
		if err == nil {
			answer.Body, err = json.Marshal(goods)
		}
		if failure = err; failure != nil {
			return gate.Answer{Status: http.StatusInternalServerError}
		}
		Book(ctx, sale)
		return answer
	})
	switch refusal, refused := errors.AsType[*gate.RefusalError](err); {
	case errors.Is(err, errNoFunds):
		return goods, fault.InsufficientFunds.Errorf("this costs %s, which is more than the wallet has at the market; add to it with `wayfare wallet top-up 1`", purchase.Amount)
	case refused:
		return goods, fault.Conflict.Errorf("%s", refusal.Message)
	case err != nil || failure != nil:
		return goods, errors.Join(err, failure)
	}
	err = json.Unmarshal(answer.Body, &goods)
	return goods, err
}
