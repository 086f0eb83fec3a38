package ingress

import (
	"net/http"
	"net/netip"
	"sync"

	"github.com/wayfare-market/wayfare/internal/problem"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A work is a class of requests. Under overload, unpaid requests are refused first, then quotes, and paid ones last.
type work string

const (
	// unpaid is browsing, the console, and what needs only a signature.
	unpaid work = "unpaid"
	// quote asks for the terms of a purchase.
	quote work = "quote"
	// paid sends a payment, a signature or an API key to a route that has a price.
	paid work = "paid"
)

var (
	overloaded = problem.New(http.StatusServiceUnavailable, "overloaded",
		"The market is too busy. Send the same request again; do not pay anew.")
	tooManyAtOnce = problem.New(http.StatusTooManyRequests, "rate_limited",
		"This address has too many requests under way. Send the same request again when one has ended.")
)

// admission limits the requests under way to a number of places, and keeps room for paid work:
//   - unpaid requests get at most a quarter of the places, and none once half of all places are taken;
//   - quotes get none once three quarters are taken, so that purchases which have begun can finish;
//   - no address gets more than an eighth, because a request can claim to be paid and then be slow on purpose.
type admission struct {
	places int
	sold   *http.ServeMux

	mu                 sync.Mutex
	taken, takenUnpaid int
	takenBy            map[netip.Prefix]int
}

func newAdmission(places int, sold []string) *admission {
	a := &admission{places: places, sold: http.NewServeMux(), takenBy: map[netip.Prefix]int{}}
	for _, pattern := range sold {
		a.sold.Handle(pattern, http.NotFoundHandler())
	}
	return a
}

// classify looks only at whether a credential is present. The route checks it later.
func (a *admission) classify(r *http.Request) work {
	if _, pattern := a.sold.Handler(r); pattern == "" {
		return unpaid
	}
	if r.Header.Get(wire.PaymentHeader)+r.Header.Get(wire.SignInHeader)+r.Header.Get("Authorization") == "" {
		return quote
	}
	return paid
}

func (a *admission) enter(w work, from netip.Prefix) *problem.Problem {
	a.mu.Lock()
	defer a.mu.Unlock()
	full := a.taken >= a.places
	fullForQuotes := a.taken >= a.places*3/4
	fullForUnpaid := a.taken >= a.places/2 || a.takenUnpaid >= a.places/4
	switch {
	case a.takenBy[from] >= a.places/8:
		return &tooManyAtOnce
	case full, w == quote && fullForQuotes, w == unpaid && fullForUnpaid:
		return &overloaded
	case w == unpaid:
		a.takenUnpaid++
	}
	a.taken++
	a.takenBy[from]++
	return nil
}

func (a *admission) leave(w work, from netip.Prefix) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.taken--
	if w == unpaid {
		a.takenUnpaid--
	}
	if a.takenBy[from]--; a.takenBy[from] == 0 {
		delete(a.takenBy, from)
	}
}
