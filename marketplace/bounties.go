package marketplace

import (
	"context"
	"net/http"

	sol "github.com/gagliardetto/solana-go"
	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/bounty"
	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/gate/echogate"
)

func (s server) routeBounties(e *echo.Echo, signed echo.MiddlewareFunc) {
	e.POST("/v1/bounties", s.postBounty, refuseKeys, echogate.Wrap(s.Checkout.Sell(priced(s.bountyPrice))))
	e.GET("/v1/bounties", s.board)
	e.GET("/v1/account/bounties", s.ownBounties, signed)
	e.GET("/v1/bounties/:id", s.bounty)
	e.POST("/v1/bounties/:id/cancellation", onBounty(s.Bounties.Cancel), signed)
	e.POST("/v1/bounties/:id/lease", onBounty(s.Bounties.TakeLease), signed)
	e.GET("/v1/bounties/:id/lease", onBounty(s.Bounties.Lease), signed)
	e.DELETE("/v1/bounties/:id/lease", onBounty(s.Bounties.ReleaseLease), signed)
	e.POST("/v1/bounties/:id/delivery", toBounty(s.Bounties.Deliver), signed)
	e.GET("/v1/bounties/:id/delivery", onBounty(s.Bounties.Delivered), signed)
	e.POST("/v1/bounties/:id/acceptance", onBounty(s.Bounties.Accept), signed)
	e.POST("/v1/bounties/:id/rejection", s.reject, refuseKeys, s.sellRejection)
	e.POST("/v1/bounties/:id/verdicts", toBounty(s.Bounties.Attest), signed)
	e.GET("/v1/validator", s.validator, signed)
	e.POST("/v1/validator/stake", s.stake, refuseKeys, echogate.Wrap(s.Checkout.Sell(priced(s.stakePrice))))
	e.DELETE("/v1/validator/stake", s.unstake, signed)
}

func onBounty[T any](act func(context.Context, sol.PublicKey, string) (T, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := c.Request().Context()
		result, err := act(ctx, checkout.SignerOf(ctx).Wallet, c.Param("id"))
		return answer(c, result, err)
	}
}

// toBounty is onBounty with a body.
func toBounty[Body, T any](act func(context.Context, sol.PublicKey, string, Body) (T, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := decode[Body](c.Request())
		if err != nil {
			return err
		}
		return onBounty(func(ctx context.Context, wallet sol.PublicKey, id string) (T, error) {
			return act(ctx, wallet, id, body)
		})(c)
	}
}

func (s server) bountyPrice(r *http.Request) (gate.Price, error) {
	request, err := decode[api.BountyRequest](r)
	if err == nil {
		err = s.Bounties.Vet(r.Context(), request)
	}
	return gate.Price{Amount: request.Fee, Description: "A bounty's fee, held in escrow"}, err
}

func (s server) postBounty(c echo.Context) error {
	ctx := c.Request().Context()
	request, err := decode[api.BountyRequest](c.Request())
	if err != nil {
		return err
	}
	posted, sale, err := s.Bounties.Post(ctx, checkout.Purchase(ctx), request)
	checkout.Book(ctx, sale)
	return answer(c, posted, err)
}

func bountyQuery(c echo.Context) api.BountyQuery {
	return api.BountyQuery{State: api.BountyState(c.QueryParam("state")), Site: c.QueryParam("site"), Cursor: c.QueryParam("cursor")}
}

func (s server) board(c echo.Context) error {
	page, err := s.Bounties.Board(c.Request().Context(), bountyQuery(c))
	return answer(c, page, err)
}

func (s server) ownBounties(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := s.Bounties.Own(ctx, checkout.SignerOf(ctx).Wallet, bountyQuery(c))
	return answer(c, page, err)
}

func (s server) bounty(c echo.Context) error {
	history, err := s.Bounties.History(c.Request().Context(), c.Param("id"))
	return answer(c, history, err)
}

func (s server) sellRejection(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		return echogate.Wrap(s.Checkout.Sell(priced(func(r *http.Request) (gate.Price, error) {
			fee, err := s.Bounties.RejectionFee(r.Context(), c.Param("id"))
			return gate.Price{Amount: fee, Description: "Have validators judge a delivery"}, err
		})))(next)(c)
	}
}

func (s server) reject(c echo.Context) error {
	ctx := c.Request().Context()
	purchase := checkout.Purchase(ctx)
	sale, err := s.Bounties.Reject(ctx, purchase, c.Param("id"))
	checkout.Book(ctx, sale)
	return answer(c, api.Rejection{Bounty: c.Param("id"), Paid: purchase.Amount}, err)
}

func (s server) validator(c echo.Context) error {
	ctx := c.Request().Context()
	validator, err := s.Bounties.Validator(ctx, checkout.SignerOf(ctx).Wallet)
	return answer(c, validator, err)
}

func (s server) stakePrice(r *http.Request) (gate.Price, error) {
	request, err := decode[api.Stake](r)
	if err == nil {
		err = s.Bounties.VetStake(r.Context(), request.Amount)
	}
	return gate.Price{Amount: request.Amount, Description: "Add to this wallet's stake as a validator"}, err
}

func (s server) stake(c echo.Context) error {
	ctx := c.Request().Context()
	purchase := checkout.Purchase(ctx)
	checkout.Book(ctx, bounty.Stake(purchase))
	return c.JSON(http.StatusOK, api.Stake{Amount: purchase.Amount})
}

func (s server) unstake(c echo.Context) error {
	ctx := c.Request().Context()
	validator, err := s.Bounties.Unstake(ctx, checkout.SignerOf(ctx).Wallet)
	return answer(c, validator, err)
}
