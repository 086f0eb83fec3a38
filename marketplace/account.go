package marketplace

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A smaller top-up would cost the market about as much in network fees as it brings.
const (
	minTopUp = usdc.Cent
	maxTopUp = 1000 * usdc.Dollar
)

func (s server) account(c echo.Context) error {
	ctx := c.Request().Context()
	account, err := s.Account(ctx, checkout.SignerOf(ctx).Wallet)
	return answer(c, account, err)
}

func topUpPrice(r *http.Request) (gate.Price, error) {
	request, err := decode[api.TopUp](r)
	if err == nil && (request.Amount < minTopUp || request.Amount > maxTopUp) {
		err = fault.Invalid.Errorf("a top-up is from %s to %s, given in micro-USDC", minTopUp, maxTopUp)
	}
	return gate.Price{Amount: request.Amount, Description: "Add to this wallet's balance"}, err
}

func (s server) topUp(c echo.Context) error {
	ctx := c.Request().Context()
	purchase := checkout.Purchase(ctx)
	checkout.Book(ctx, checkout.TopUp(purchase))
	return c.JSON(http.StatusOK, api.TopUp{Amount: purchase.Amount})
}

func (s server) withdraw(c echo.Context) error {
	ctx := c.Request().Context()
	request, err := decode[api.Withdrawal](c.Request())
	if err != nil {
		return err
	}
	payout, err := s.Payouts.Withdraw(ctx, checkout.SignerOf(ctx), request.Amount)
	return answer(c, payout, err)
}

// refuseKeys guards a route whose price can end up with a wallet of the caller's choice, which would turn a stolen key into cash.
func refuseKeys(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().Header.Get("Authorization") != "" {
			return fault.Forbidden.Errorf("an API key cannot pay for this: sign the request, or pay by transfer")
		}
		return next(c)
	}
}

func (s server) createKey(c echo.Context) error {
	ctx := c.Request().Context()
	request, err := decode[api.KeyRequest](c.Request())
	if err != nil {
		return err
	}
	key, err := s.Checkout.CreateKey(ctx, checkout.SignerOf(ctx), request)
	return answer(c, key, err)
}

func (s server) keys(c echo.Context) error {
	ctx := c.Request().Context()
	keys, err := s.Checkout.Keys(ctx, checkout.SignerOf(ctx).Wallet)
	return answer(c, api.Keys{Keys: keys}, err)
}

func (s server) revokeKey(c echo.Context) error {
	ctx := c.Request().Context()
	if err := s.Checkout.RevokeKey(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id")); err != nil {
		return err
	}
	return s.keys(c)
}

func (s server) consoleLink(c echo.Context) error {
	ctx := c.Request().Context()
	signer := checkout.SignerOf(ctx)
	link, err := s.Access.Link(ctx, signer.Wallet, signer.RequestID)
	return answer(c, link, err)
}
