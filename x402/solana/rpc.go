package solana

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gagliardetto/solana-go/rpc"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"

	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	callTimeout  = 15 * time.Second
	callAttempts = 4
	firstBackoff = 100 * time.Millisecond
	// Most providers count calls by the second, so a longer back-off would only leave the plan unused.
	longestBackoff = 2 * time.Second
	// The public endpoints count calls in windows this long. No Retry-After is obeyed for longer.
	longestWait = 10 * time.Second
	// patience is how long a call waits for its turn and for a rate limit to lift.
	patience = 3 * longestWait
)

// transientCodes are the errors that a retry may cure. They are Solana's for a node that is unhealthy (-32005), has not
// reached a slot (-32016), has lost its long-term storage (-32019) or lacks a page's cursor (-32020).
var transientCodes = []int{-32005, -32016, -32019, -32020}

// rateLimitCodes mean a rate limit even under HTTP 200. Under HTTP 429, any code does.
var rateLimitCodes = []int{http.StatusTooManyRequests, -32429}

// A failureKind says what may cure a failed call.
type failureKind int

const (
	// A transient failure may pass by itself.
	transient failureKind = iota
	// A rateLimit passes once fewer calls are made.
	rateLimit
	// A refusal would be given to the same call again.
	refusal
)

// retryingClient retries transient faults, and slows down to what the provider allows. Every call that we make may be
// repeated: a transaction that is sent twice still lands once.
type retryingClient struct {
	jsonrpc.RPCClient
	url string

	mu sync.Mutex
	// Each method has a throttle of its own. Providers limit some methods more than others, and a payment should not
	// queue behind reconciliation.
	throttles map[string]*throttle
}

func newRPC(url string) *rpc.Client {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
	}
	// Redirects are not followed. Errors would name the new URL, which may hold an API key, and we would not know to
	// hide it.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := jsonrpc.NewClientWithOpts(url, &jsonrpc.RPCClientOpts{
		HTTPClient: &http.Client{Timeout: callTimeout, Transport: headTransport{transport}, CheckRedirect: noRedirect},
	})
	return rpc.NewWithCustomRPCClient(&retryingClient{RPCClient: client, url: url, throttles: map[string]*throttle{}})
}

func (c *retryingClient) throttleOf(method string) *throttle {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.throttles[method] == nil {
		c.throttles[method] = newThrottle()
	}
	return c.throttles[method]
}

func (c *retryingClient) CallForInto(ctx context.Context, out any, method string, params []any) error {
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	throttle, retries := c.throttleOf(method), pause.Retries(firstBackoff, longestBackoff)
	var failure *rpcError
	for faults := 0; ; {
		endTurn, err := throttle.turn(patient)
		if err != nil && failure != nil {
			return failure
		}
		if err != nil {
			return fmt.Errorf("%s: wait for a turn at the Solana RPC: %w", method, err)
		}
		failure = c.attempt(ctx, out, method, params)
		if failure != nil && failure.kind == rateLimit {
			throttle.learn(true)
			// The jitter keeps calls that were refused together from coming back together.
			backoff := retries.Next()
			_ = pause.For(patient, max(failure.retryAfter, backoff)+rand.N(backoff/2))
			endTurn()
			continue
		}
		endTurn()
		if failure == nil {
			throttle.learn(false)
			return nil
		}
		if faults++; failure.kind == refusal || faults == callAttempts || retries.Wait(ctx) != nil {
			return failure
		}
	}
}

func (c *retryingClient) attempt(ctx context.Context, out any, method string, params []any) *rpcError {
	var head responseHead
	err := c.RPCClient.CallForInto(context.WithValue(ctx, headKey{}, &head), out, method, params)
	if err == nil {
		return nil
	}
	failure := &rpcError{message: err.Error(), cause: err, kind: transient, retryAfter: min(head.retryAfter, longestWait)}
	said, coded := errors.AsType[*jsonrpc.RPCError](err)
	if coded {
		failure.message = method + ": " + said.Message
	}
	switch {
	case head.status == http.StatusTooManyRequests, coded && slices.Contains(rateLimitCodes, said.Code):
		failure.kind, failure.message = rateLimit, "the Solana RPC's rate limit did not lift: "+failure.message
	case head.status == http.StatusBadRequest, head.status == http.StatusRequestEntityTooLarge:
		failure.kind = refusal
	case coded && head.status < http.StatusInternalServerError && !slices.Contains(transientCodes, said.Code):
		failure.kind = refusal
	}
	// Providers put their API key in the URL, and errors end up in logs.
	failure.message = strings.ReplaceAll(failure.message, c.url, "the Solana RPC")
	return failure
}

// A responseHead is what HTTP said of a call. The JSON-RPC client drops it when the body holds an error.
type responseHead struct {
	status     int
	retryAfter time.Duration
}

type headKey struct{}

// headTransport fills in the responseHead of a request's context.
type headTransport struct{ *http.Transport }

func (t headTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(r)
	if head, wanted := r.Context().Value(headKey{}).(*responseHead); wanted && err == nil {
		head.status = response.StatusCode
		head.retryAfter, _ = pause.RetryAfter(response.Header, time.Now())
	}
	return response, err
}

type rpcError struct {
	message    string
	cause      error
	kind       failureKind
	retryAfter time.Duration
}

func (e *rpcError) Error() string { return e.message }
func (e *rpcError) Unwrap() error { return e.cause }
