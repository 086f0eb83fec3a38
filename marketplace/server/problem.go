package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/internal/problem"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/server/statuses"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// problemFor is how the API answers a use case's error. It logs an error that is not a refusal.
func (s server) problemFor(ctx context.Context, pattern string, err error) problem.Problem {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return problem.New(statuses.Of(refusal.Kind), codeOf(refusal.Kind), refusal.Message)
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		s.Logger.ErrorContext(ctx, "a request failed", "route", pattern, "error", err)
	}
	if s.DatabaseUnreachable(err) || ctx.Err() != nil {
		return problem.New(http.StatusServiceUnavailable, string(gate.Unavailable),
			"The market could not answer in time. Send the same request again.")
	}
	return problem.Internal()
}

// answerError is Echo's error handler.
func (s server) answerError(err error, c echo.Context) {
	w, r := c.Response(), c.Request()
	if w.Committed {
		return
	}
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		code := strings.ReplaceAll(strings.ToLower(http.StatusText(refusal.Code)), " ", "_")
		problem.New(refusal.Code, code, fmt.Sprint(refusal.Message)).ServeHTTP(w, r)
		return
	}
	s.problemFor(r.Context(), r.Pattern, err).ServeHTTP(w, r)
}

// explain is problemFor as an answer that the checkout can store.
func (s server) explain(ctx context.Context, pattern string, err error) gate.Answer {
	if refusal, ok := errors.AsType[*gate.RefusalError](err); ok {
		return refusal.Answer()
	}
	p := s.problemFor(ctx, pattern, err)
	return gate.Answer{Status: p.Status, Header: p.Header(), Body: p.Body()}
}

// gateReasons are the kinds that a caller sees under one of the gate's reasons, so that a client handles a refused
// signature or key as it handles a refused transfer.
var gateReasons = map[fault.Kind]gate.Reason{
	fault.SignatureExpired:     gate.Expired,
	fault.SignatureExpiring:    gate.Pending,
	fault.BalanceTooLow:        gate.InsufficientFunds,
	fault.AnswerExpired:        gate.PaymentClosed,
	fault.IdempotencyKeyReused: gate.WrongRequest,
}

func codeOf(kind fault.Kind) string { return cmp.Or(string(gateReasons[kind]), string(kind)) }

// forTheGate turns a refusal into the gate's own type, which the gate sends as it is. Other errors are unchanged.
func forTheGate(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		reason := gate.Reason(codeOf(refusal.Kind))
		return &gate.RefusalError{Status: statuses.Of(refusal.Kind), Reason: reason, Message: refusal.Message}
	}
	return err
}
