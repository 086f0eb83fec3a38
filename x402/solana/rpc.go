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

// passingCodes are Solana's for a node that is unhealthy (-32005), short of a slot (-32016), without its long-term
// storage (-32019) or without a page's cursor (-32020), and the one that providers use for a rate limit.
var passingCodes = []int{-32005, -32016, -32019, -32020, http.StatusTooManyRequests}

// patientClient retries passing faults. Every call that we make may be
// repeated: a transaction that is sent twice still lands once.
type patientClient struct {
	jsonrpc.RPCClient
	url string
}

func newRPC(url string) *rpc.Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute}
	// The errors after a redirect would name a URL that we do not know to hide.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := jsonrpc.NewClientWithOpts(url, &jsonrpc.RPCClientOpts{HTTPClient: &http.Client{Timeout: callTimeout, Transport: obedient{transport}, CheckRedirect: stay}})
	return rpc.NewWithCustomRPCClient(patientClient{client, url})
}

func (c patientClient) CallForInto(ctx context.Context, out any, method string, params []any) error {
	retries := pause.Retries(firstBackoff, longestWait)
	for attempt := 1; ; attempt++ {
		err := c.RPCClient.CallForInto(ctx, out, method, params)
		if err == nil {
			return nil
		}
		refusal, refused := errors.AsType[*jsonrpc.RPCError](err)
		passing := !refused || slices.Contains(passingCodes, refusal.Code)
		if passing && attempt < callAttempts && retries.Wait(ctx) == nil {
			continue
		}
		if refused {
			return &rpcError{method + ": " + refusal.Message, err}
		}
		// Providers put their API key in the URL, and errors end up in logs.
		return &rpcError{strings.ReplaceAll(err.Error(), c.url, "the Solana RPC"), err}
	}
}

// obedient holds a 429 back for its Retry-After, so that the next attempt comes no sooner.
type obedient struct{ *http.Transport }

func (t obedient) RoundTrip(r *http.Request) (*http.Response, error) {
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
