package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/problem"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/gate"
)

var errKeyCannotPay = fault.Forbidden.Errorf("an API key cannot pay for this: sign the request, or pay by transfer")

func (s server) answerError(err error, c echo.Context) {
	w, r := c.Response(), c.Request()
	if w.Committed {
		return
	}
	if _, ok := errors.AsType[*gate.RefusalError](err); ok {
		s.Checkout.Gate.Refuse(w, r, nil, err)
		return
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		problem.New(refusal.Kind.Status(), string(refusal.Kind), refusal.Message).ServeHTTP(w, r)
		return
	}
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		code := strings.ReplaceAll(strings.ToLower(http.StatusText(refusal.Code)), " ", "_")
		problem.New(refusal.Code, code, fmt.Sprint(refusal.Message)).ServeHTTP(w, r)
		return
	}
	if !errors.Is(r.Context().Err(), context.Canceled) {
		s.Logger.ErrorContext(r.Context(), "a request failed", "route", r.Pattern, "error", err)
	}
	if _, unreachable := errors.AsType[*pgconn.ConnectError](err); unreachable || r.Context().Err() != nil {
		problem.New(http.StatusServiceUnavailable, string(gate.Unavailable), "The market could not answer in time. Send the same request again.").ServeHTTP(w, r)
		return
	}
	problem.Internal().ServeHTTP(w, r)
}

// forTheGate lets a price refuse a request as a use case would.
func forTheGate(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return &gate.RefusalError{Status: refusal.Kind.Status(), Reason: gate.Reason(refusal.Kind), Message: refusal.Message}
	}
	return err
}
