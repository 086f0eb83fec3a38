package marketplace

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	sol "github.com/gagliardetto/solana-go"
	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/checkout"
	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/internal/market/sites"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/gate/echogate"
)

func (s server) routeSites(e *echo.Echo, signed echo.MiddlewareFunc) {
	e.GET("/v1/site-terms", s.siteTerms)
	e.POST("/v1/site-fees", s.paySiteFee, refuseKeys, echogate.Wrap(s.Checkout.Sell(priced(s.siteFeePrice))))
	e.GET("/v1/site-fees/:run", s.paidSiteFee, signed)
	e.GET("/v1/claims", s.claims, signed)
	e.GET("/v1/claim", s.claim, signed)
	e.GET("/v1/claim/income", s.siteIncome, signed)
	e.POST("/v1/claim/verify", changeClaim(s.verifyClaim), signed)
	e.POST("/v1/claim/fee", changeClaim(s.Sites.SetFee), signed)
	e.POST("/v1/claim/delisting", changeClaim(s.Sites.SetDelisted), signed)
}

func (s server) siteTerms(c echo.Context) error {
	terms, err := s.Sites.Terms(c.Request().Context(), c.QueryParam("origin"))
	return answer(c, terms, err)
}

func (s server) debt(r *http.Request) (sites.Debt, error) {
	request, err := decode[api.FeeRequest](r)
	if err != nil {
		return sites.Debt{}, err
	}
	return s.Sites.Debt(r.Context(), request)
}

func (s server) siteFeePrice(r *http.Request) (gate.Price, error) {
	debt, err := s.debt(r)
	return gate.Price{Amount: debt.Amount, Description: "One run on " + debt.Scope}, err
}

// paySiteFee asks again what is due, since the proof may have lapsed after the quote.
func (s server) paySiteFee(c echo.Context) error {
	debt, err := s.debt(c.Request())
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	sale, paid, err := s.Checkout.SiteFee(checkout.Purchase(ctx), debt)
	if err != nil {
		return err
	}
	checkout.Book(ctx, sale)
	return c.JSON(http.StatusOK, paid)
}

func (s server) paidSiteFee(c echo.Context) error {
	ctx := c.Request().Context()
	paid, err := s.Sites.PaidFee(ctx, checkout.SignerOf(ctx).Wallet, c.Param("run"))
	return answer(c, paid, err)
}

func (s server) claims(c echo.Context) error {
	ctx := c.Request().Context()
	claims, err := s.Sites.Claims(ctx, checkout.SignerOf(ctx).Wallet)
	return answer(c, claims, err)
}

func (s server) claim(c echo.Context) error {
	ctx := c.Request().Context()
	claim, err := s.Sites.Claim(ctx, checkout.SignerOf(ctx).Wallet, c.QueryParam("scope"))
	return answer(c, claim, err)
}

func (s server) siteIncome(c echo.Context) error {
	days, err := strconv.Atoi(cmp.Or(c.QueryParam("days"), "30"))
	if err != nil {
		return fault.Invalid.Errorf("days must be a whole number")
	}
	ctx := c.Request().Context()
	income, err := s.Sites.Income(ctx, checkout.SignerOf(ctx).Wallet, c.QueryParam("scope"), days)
	return answer(c, income, err)
}

func (s server) verifyClaim(ctx context.Context, wallet sol.PublicKey, request api.ClaimRequest) (api.Claim, error) {
	return s.Sites.Verify(ctx, wallet, request.Scope)
}

func changeClaim[T any](change func(context.Context, sol.PublicKey, T) (api.Claim, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, err := decode[T](c.Request())
		if err != nil {
			return err
		}
		ctx := c.Request().Context()
		claim, err := change(ctx, checkout.SignerOf(ctx).Wallet, request)
		return answer(c, claim, err)
	}
}
