package marketplace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
)

func (s server) answerError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	if _, ok := errors.AsType[*gate.RefusalError](err); ok {
		s.Checkout.Gate.Refuse(c.Response(), c.Request(), nil, err)
		return
	}
	problem := api.Problem{Status: http.StatusInternalServerError, Code: "internal", Detail: "The market failed. Send the same request again."}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		problem = api.Problem{Status: refusal.Kind.Status(), Code: string(refusal.Kind), Detail: refusal.Message}
	} else if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		problem = api.Problem{Status: refusal.Code, Code: strings.ReplaceAll(strings.ToLower(http.StatusText(refusal.Code)), " ", "_"), Detail: fmt.Sprint(refusal.Message)}
	} else if c.Request().Context().Err() == nil {
		s.Logger.ErrorContext(c.Request().Context(), "a request failed", "route", c.Path(), "error", err)
	}
	problem.Title = http.StatusText(problem.Status)
	c.Response().Header().Set(echo.HeaderContentType, "application/problem+json")
	_ = c.JSON(problem.Status, problem)
}

// priced lets a price refuse a request as a use case would, before anybody pays for it.
func priced(price gate.PriceFunc) gate.PriceFunc {
	return func(r *http.Request) (gate.Price, error) {
		asked, err := price(r)
		if refusal, ok := errors.AsType[*fault.Error](err); ok {
			err = &gate.RefusalError{Status: refusal.Kind.Status(), Reason: gate.Reason(refusal.Kind), Message: refusal.Message}
		}
		return asked, err
	}
}

func limitRequest(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		// PostgreSQL stores neither.
		query, err := url.QueryUnescape(r.URL.RawQuery)
		if text := r.URL.Path + query; err != nil || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fault.Invalid.Errorf("the address is not text")
		}
		if r.ContentLength > gate.MaxRequestBytes {
			return echo.NewHTTPError(http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is larger than %d bytes.", gate.MaxRequestBytes))
		}
		return next(c)
	}
}

// decode reads a JSON body. Each route that has one is behind the gate, which bounds it.
func decode[T any](r *http.Request) (value T, err error) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	if err != nil {
		return value, fault.Invalid.Errorf("the body is not the JSON that this route takes: %v", err)
	}
	return value, nil
}

// answer sends a use case's result.
func answer[T any](c echo.Context, value T, err error) error {
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, value)
}
