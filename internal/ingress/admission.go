package ingress

import (
	"net/http"
	"sync"

	"github.com/wayfare-market/wayfare/internal/x402wire"
)

// A work is a kind of request, by how soon overload sheds it.
type work string

const (
	// unpaid is browsing, the console, and what needs only a signature.
	unpaid work = "unpaid"
	// quote asks for the terms of a purchase.
	quote work = "quote"
	// paid shows a payment, a signature or an API key to a route that has a price.
	paid work = "paid"
)

// admission keeps room for paid work. Unpaid requests get at most a quarter of the places, and
// none once half are taken. Quotes get none once three quarters are, so no new purchase starts that could not end.
type admission struct {
	places int
	sold   *http.ServeMux

	mu                 sync.Mutex
	taken, takenUnpaid int
}

func newAdmission(places int, sold []string) *admission {
	a := &admission{places: places, sold: http.NewServeMux()}
	for _, pattern := range sold {
		a.sold.Handle(pattern, http.NotFoundHandler())
	}
	return a
}

// classify checks no proof. A false one is refused for the cost of a hash or one lookup.
func (a *admission) classify(r *http.Request) work {
	if _, pattern := a.sold.Handler(r); pattern == "" {
		return unpaid
	}
	if r.Header.Get(x402wire.PaymentHeader)+r.Header.Get(x402wire.SignInHeader)+r.Header.Get("Authorization") == "" {
		return quote
	}
	return paid
}

func (a *admission) enter(w work) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.taken >= a.places, w == quote && a.taken >= a.places*3/4, w == unpaid && (a.taken >= a.places/2 || a.takenUnpaid >= a.places/4):
		return false
	case w == unpaid:
		a.takenUnpaid++
	}
	a.taken++
	return true
}

func (a *admission) leave(w work) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.taken--
	if w == unpaid {
		a.takenUnpaid--
	}
}
