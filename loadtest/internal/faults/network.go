package faults

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// The chances that a request which can move money meets each fault.
const (
	hangUpChance     = 0.10
	lostAnswerChance = 0.08
	duplicateChance  = 0.15
)

// Hang-ups come after 1 ms to 512 ms, evenly by order of magnitude, since a
// spend takes milliseconds and a transfer takes blocks.
const hangUpDoublings = 10

var errAnswerLost = errors.New("the answer was lost on its way back")

type operationKey struct{}

// network is the buyers' HTTP transport. It injects faults into requests that can move money. It records every answer
// in the request's operation, even an answer that it then keeps from the buyer.
type network struct {
	transport                                   http.Transport
	endFaults                                   atomic.Bool
	hangUps, walkAways, lostAnswers, duplicates atomic.Int64
}

// An exchange is a response that has been read whole, or the lack of one.
type exchange struct {
	status int
	header http.Header
	body   []byte
	err    error
}

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	o, _ := r.Context().Value(operationKey{}).(*operation)
	if o == nil {
		return n.transport.RoundTrip(r)
	}
	body, err := io.ReadAll(cmp.Or(r.Body, io.ReadCloser(http.NoBody)))
	if err != nil {
		return nil, err
	}
	var e exchange
	if text := cmp.Or(r.Header.Get(wire.PaymentHeader), r.Header.Get(wire.SignInHeader),
		r.Header.Get(api.IdempotencyHeader)); text != "" {
		e = n.injectFault(r, body, o, o.proofOf(text, r.Header))
	} else if e = n.send(r.Context(), r, body, ""); e.status == http.StatusPaymentRequired {
		var terms x402.PaymentRequired
		if wire.Decode(e.header.Get(wire.TermsHeader), &terms) == nil && len(terms.Accepts) > 0 {
			price, _ := strconv.ParseInt(terms.Accepts[0].Amount, 10, 64)
			o.quoted = usdc.Amount(price)
		}
	}
	if e.err != nil {
		return nil, e.err
	}
	return &http.Response{StatusCode: e.status, Header: e.header, Body: io.NopCloser(bytes.NewReader(e.body)), Request: r}, nil
}

func (n *network) injectFault(r *http.Request, body []byte, o *operation, p *proof) (e exchange) {
	ctx := r.Context()
	switch draw := o.random.Float64(); {
	case n.endFaults.Load() || !o.walksAway && draw >= hangUpChance+lostAnswerChance+duplicateChance:
		e = n.send(ctx, r, body, "")
	case o.walksAway || draw < hangUpChance:
		ctx, hangUp := context.WithTimeout(ctx, time.Millisecond<<o.random.IntN(hangUpDoublings))
		defer hangUp()
		e = n.send(ctx, r, body, "")
		if hungUp := e.err != nil && ctx.Err() != nil; hungUp && o.walksAway {
			n.walkAways.Add(1)
			o.leave()
		} else if hungUp {
			n.hangUps.Add(1)
		}
	case draw < hangUpChance+lostAnswerChance:
		if e = n.send(ctx, r, body, ""); e.err == nil {
			n.lostAnswers.Add(1)
			p.note(o.kind, e)
			return exchange{err: errAnswerLost}
		}
	default:
		n.duplicates.Add(1)
		var twin exchange
		var both sync.WaitGroup
		both.Go(func() { twin = n.send(ctx, r, body, "0") })
		e = n.send(ctx, r, body, "1")
		both.Wait()
		// Of the two answers, the caller gets a success if there is one, and otherwise an unknown outcome rather than a
		// refusal.
		if twin.status == http.StatusOK ||
			e.status != http.StatusOK && (twin.err != nil || twin.status >= http.StatusInternalServerError) {
			e, twin = twin, e
		}
		p.note(o.kind, twin)
	}
	p.note(o.kind, e)
	return e
}

func (n *network) send(ctx context.Context, r *http.Request, body []byte, replica string) exchange {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL.String(), bytes.NewReader(body))
	if err != nil {
		return exchange{err: err}
	}
	request.Header = r.Header.Clone()
	request.Header.Set(rig.ReplicaHeader, replica)
	response, err := n.transport.RoundTrip(request)
	if err != nil {
		return exchange{err: err}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return exchange{err: err}
	}
	return exchange{status: response.StatusCode, header: response.Header, body: content}
}

func (n *network) count() []tally {
	return []tally{
		{"caller hung up and retried", int(n.hangUps.Load())},
		{"caller hung up and stayed away", int(n.walkAways.Load())},
		{"answer lost on its way back", int(n.lostAnswers.Load())},
		{"duplicate sent to two replicas", int(n.duplicates.Load())},
	}
}
