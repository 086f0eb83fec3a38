package solana_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestHistoryPagesThroughExactlyTheSlotsAskedFor(t *testing.T) {
	t.Parallel()
	cluster, owner := testchain.New(t), solana.NewKey().Address()
	client, err := solana.NewChain(cluster.URL, solana.Devnet)
	require.NoError(t, err)
	fund := func(times int) int64 {
		for range times {
			require.NoError(t, cluster.Fund(t.Context(), owner, 1))
		}
		tip, err := client.Tip(t.Context(), chain.Confirmed)
		require.NoError(t, err)
		return tip.Slot
	}
	before, last := fund(3), fund(60)
	fund(2)
	seen := map[chain.TxID]bool{}
	for mention, err := range client.History(t.Context(), solana.Devnet.TokenAccount(owner), before+1, last) {
		require.NoError(t, err)
		seen[mention.Signature] = true
	}
	require.Len(t, seen, 60)
}

func TestANodeThatLagsProvesNoAbsence(t *testing.T) {
	t.Parallel()
	client, err := solana.NewChain(testchain.New(t).URL, solana.Devnet)
	require.NoError(t, err)
	const future = 1 << 40
	_, err = client.Absent(t.Context(), chain.TxID(chain.Solana.Encode(bytes.Repeat([]byte{1}, 64))), 0, future)
	require.ErrorContains(t, err, "has not reached")
	var last error
	for _, last = range client.History(t.Context(), chain.SolanaAddress([32]byte{1}), 0, future) {
		continue
	}
	require.Error(t, last)
}

func TestANodeWithoutTheHistoryProvesNoAbsence(t *testing.T) {
	t.Parallel()
	answers := make(chan string, 2)
	answers <- `{"context":{"slot":900},"value":[null]}`
	answers <- `500`
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"result":%s}`, <-answers)
	}))
	defer node.Close()
	client, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(t, err)
	_, err = client.Absent(t.Context(), chain.TxID(chain.Solana.Encode(bytes.Repeat([]byte{1}, 64))), 100, 800)
	require.ErrorContains(t, err, "history begins at slot 500")
}

func TestTheWrongNetworkIsRefused(t *testing.T) {
	t.Parallel()
	client, err := solana.NewChain(testchain.New(t).URL, solana.Mainnet)
	require.NoError(t, err)
	require.ErrorContains(t, client.CheckNetwork(t.Context()), "does not serve mainnet")
}

func TestErrorsDoNotRepeatTheKeyInAURL(t *testing.T) {
	t.Parallel()
	for _, handler := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/moved?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
		},
	} {
		node := httptest.NewServer(handler)
		t.Cleanup(node.Close)
		client, err := solana.NewChain(node.URL+"/v2/plum?api-key=otter", solana.Devnet)
		require.NoError(t, err)
		_, err = client.Tip(t.Context(), chain.Confirmed)
		require.Error(t, err)
		require.NotRegexp(t, "plum|otter", err.Error())

		remote, err := solana.RemoteFacilitator(node.URL + "/v2/plum?api-key=otter")
		require.NoError(t, err)
		_, err = remote.Verify(t.Context(), []byte(`{"x402Version":2}`), []byte(`{}`))
		require.Error(t, err)
		require.NotRegexp(t, "plum|otter", err.Error())
	}
}

// scripted is a node that gives each call the next answer, and keeps what it was asked.
func scripted(t *testing.T, answers ...http.HandlerFunc) (*solana.Chain, <-chan string) {
	asked, left := make(chan string, len(answers)), make(chan http.HandlerFunc, len(answers))
	for _, answer := range answers {
		left <- answer
	}
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked <- string(body)
		(<-left)(w, r)
	}))
	t.Cleanup(node.Close)
	client, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(t, err)
	return client, asked
}

func says(member string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,%s}`, member) }
}

func TestALaterPageNeedsANodeThatHasItsCursorAndNullIsNoEnd(t *testing.T) {
	t.Parallel()
	client, asked := scripted(t, says(fmt.Sprintf(`"result":[{"signature":%q,"slot":900}]`,
		chain.TxID(chain.Solana.Encode(bytes.Repeat([]byte{1}, 64))))), says(`"result":null`))
	var last error
	for _, last = range client.History(t.Context(), chain.SolanaAddress([32]byte{1}), 0, 800) {
		continue
	}
	require.ErrorContains(t, last, "null")
	require.Contains(t, <-asked, `"minContextSlot":800`)
	require.Contains(t, <-asked, `"minContextSlot":900`)
}

func TestARateLimitIsWaitedOutAndStorageFaultsAreRetried(t *testing.T) {
	t.Parallel()
	var refusedAt atomic.Pointer[time.Time]
	limited := func(w http.ResponseWriter, _ *http.Request) {
		refusedAt.Store(new(time.Now()))
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	client, _ := scripted(t, limited, says(`"error":{"code":-32019,"message":"storage"}`), says(`"result":7`))
	slot, err := client.FirstSlot(t.Context())
	require.NoError(t, err)
	require.Equal(t, int64(7), slot)
	require.GreaterOrEqual(t, time.Since(*refusedAt.Load()), 2*time.Second)
}
