package solana

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gagliardetto/solana-go/rpc"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"

	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	callTimeout  = 15 * time.Second
	callAttempts = 4
	firstBackoff = 100 * time.Millisecond
	// The public endpoints count calls in windows this long.
	longestWait = 10 * time.Second
)

// transientCodes are the errors that a retry may cure. They are Solana's for a node that is unhealthy (-32005), has not
// reached a slot (-32016), has lost its long-term storage (-32019) or lacks a page's cursor (-32020), and the code that
// providers use for a rate limit.
var transientCodes = []int{-32005, -32016, -32019, -32020, http.StatusTooManyRequests}

// retryingClient retries transient faults. Every call that we make may be repeated: a transaction that is sent twice
// still lands once.
type retryingClient struct {
	jsonrpc.RPCClient
	url string
}

func newRPC(url string) *rpc.Client {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
	}
	// Redirects are not followed. Errors would name the new URL, which may hold an API key, and we would not know to
	// hide it.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := jsonrpc.NewClientWithOpts(url, &jsonrpc.RPCClientOpts{
		HTTPClient: &http.Client{Timeout: callTimeout, Transport: retryAfterTransport{transport}, CheckRedirect: noRedirect},
	})
	return rpc.NewWithCustomRPCClient(retryingClient{client, url})
}

func (c retryingClient) CallForInto(ctx context.Context, out any, method string, params []any) error {
	retries := pause.Retries(firstBackoff, longestWait)
	for attempt := 1; ; attempt++ {
		err := c.RPCClient.CallForInto(ctx, out, method, params)
		if err == nil {
			return nil
		}
		refusal, refused := errors.AsType[*jsonrpc.RPCError](err)
		transient := !refused || slices.Contains(transientCodes, refusal.Code)
		if transient && attempt < callAttempts && retries.Wait(ctx) == nil {
			continue
		}
		if refused {
			return &rpcError{method + ": " + refusal.Message, err}
		}
		// Providers put their API key in the URL, and errors end up in logs.
		return &rpcError{strings.ReplaceAll(err.Error(), c.url, "the Solana RPC"), err}
	}
}

// retryAfterTransport waits out the Retry-After of a 429 before returning it, so that the next attempt comes no sooner.
type retryAfterTransport struct{ *http.Transport }

func (t retryAfterTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		wait, _ := pause.RetryAfter(response.Header, time.Now())
		_ = pause.For(r.Context(), min(wait, longestWait))
	}
	return response, err
}

type rpcError struct {
	message string
	cause   error
}

func (e *rpcError) Error() string { return e.message }
func (e *rpcError) Unwrap() error { return e.cause }
