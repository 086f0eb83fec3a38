package solana_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func refuses(status, code int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		says(fmt.Sprintf(`"error":{"code":%d,"message":"no"}`, code))(w, r)
	}
}

func TestARateLimitIsRetriedWhateverItsCode(t *testing.T) {
	t.Parallel()
	for name, refusals := range map[string][]http.HandlerFunc{
		"codes of providers": {refuses(429, -32007), refuses(429, -32429)},
		"codes of refusals":  {refuses(429, -32602), refuses(429, 7)},
		"under HTTP 200":     {refuses(200, -32429), refuses(200, 429)},
		"a server's fault":   {refuses(503, -32603)},
		"often":              slices.Repeat([]http.HandlerFunc{refuses(429, -32007)}, 4),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, _ := scripted(t, append(refusals, says(`"result":7`))...)
			slot, err := client.FirstSlot(t.Context())
			require.NoError(t, err)
			require.Equal(t, int64(7), slot)
		})
	}
}

func TestARateLimitThatNeverLiftsIsNamed(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	client, _ := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "3600")
		refuses(429, -32007)(w, r)
	})
	_, err := client.FirstSlot(ctx)
	require.ErrorContains(t, err, "rate limit")
}

func TestCallsAtOnceFallToWhatTheProviderAllows(t *testing.T) {
	t.Parallel()
	const allowed, callers, callsEach = 2, 32, 8
	var running, refused atomic.Int32
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer running.Add(-1)
		if running.Add(1) > allowed {
			refused.Add(1)
			refuses(429, -32007)(w, r)
			return
		}
		time.Sleep(2 * time.Millisecond)
		says(`"result":7`)(w, r)
	}))
	defer node.Close()
	client, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(t, err)
	// Rounds of calls that start together, as in reconciliation. With no throttle, nearly every one is refused.
	for range callsEach {
		var group errgroup.Group
		for range callers {
			group.Go(func() error {
				_, err := client.FirstSlot(t.Context())
				return err
			})
		}
		require.NoError(t, group.Wait())
	}
	require.Less(t, int(refused.Load()), callers*callsEach/2)
}

func TestCallsDoNotStayInAQueueAfterTheRateLimitHasLifted(t *testing.T) {
	t.Parallel()
	const callers = 32
	var calls atomic.Int32
	allAsked := make(chan struct{})
	// The node refuses each caller once, which cuts the bound to one. It then answers nobody until all have asked again.
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch call := calls.Add(1); {
		case call <= callers:
			refuses(429, -32007)(w, r)
			return
		case call == 2*callers:
			close(allAsked)
		}
		select {
		case <-allAsked:
			says(`"result":7`)(w, r)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(node.Close)
	client, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(t, err)
	var group errgroup.Group
	for range callers {
		group.Go(func() error {
			_, err := client.FirstSlot(t.Context())
			return err
		})
	}
	require.NoError(t, group.Wait())
}

func TestHoldingsAreReadWithinAProvidersPlan(t *testing.T) {
	t.Parallel()
	cluster := testchain.New(t)
	owners, want := make([]chain.Address, 130), make([]usdc.Amount, 130)
	for i := range owners {
		if owners[i] = solana.NewKey().Address(); i%43 == 0 {
			want[i] = usdc.Amount(i + 1)
			require.NoError(t, cluster.Fund(t.Context(), owners[i], int64(want[i])))
		}
	}
	for _, plan := range []sandboxchain.Faults{
		{AccountsPerCall: 75, CallsPerSecond: 5}, {AccountsPerCall: 5}, {AccountsPerCall: 1},
	} {
		require.NoError(t, cluster.SetFaults(t.Context(), plan))
		client, err := solana.NewChain(cluster.URL, solana.Devnet)
		require.NoError(t, err)
		read := func() sandboxchain.FaultCounts {
			holdings, err := client.Holdings(t.Context(), owners...)
			require.NoError(t, err)
			require.Len(t, holdings, len(owners))
			for i, holding := range holdings {
				require.Equal(t, want[i], holding.Amount)
			}
			refused, err := cluster.Injected(t.Context())
			require.NoError(t, err)
			return refused
		}
		first := read()
		require.Positive(t, first.OverSize)
		require.Positive(t, first.OverRate)
		require.Equal(t, first.OverSize, read().OverSize, "the size is remembered")
	}
}

func TestARefusalThatNoSizeCuresIsReturnedAndTeachesNothing(t *testing.T) {
	t.Parallel()
	none := says(`"result":{"context":{"slot":1},"value":[null,null]}`)
	client, asked := scripted(t, refuses(200, -32602), refuses(200, -32602), none)
	owners := []chain.Address{solana.NewKey().Address(), solana.NewKey().Address()}
	_, err := client.Holdings(t.Context(), owners...)
	require.ErrorContains(t, err, "getMultipleAccounts: no")
	_, err = client.Holdings(t.Context(), owners...)
	require.NoError(t, err)
	require.Len(t, asked, 3)
}

func TestAPageOfHistoryShrinksToWhatTheProviderAllows(t *testing.T) {
	t.Parallel()
	page := says(fmt.Sprintf(`"result":[{"signature":%q,"slot":3}]`, strings.Repeat("1", 64)))
	client, asked := scripted(t, refuses(413, -32615), page)
	for _, err := range client.History(t.Context(), chain.SolanaAddress([32]byte{1}), 5, 9) {
		require.NoError(t, err)
	}
	require.Contains(t, <-asked, `"limit":50`)
	require.Contains(t, <-asked, `"limit":25`)
}
