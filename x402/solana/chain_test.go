package solana_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	sol "github.com/gagliardetto/solana-go"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/testenv/testchain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestHistoryPagesThroughExactlyTheSlotsAskedFor(t *testing.T) {
	t.Parallel()
	cluster, owner := testchain.New(t), sol.NewWallet().PublicKey()
	chain, err := solana.NewChain(cluster.URL, solana.Devnet)
	require.NoError(t, err)
	fund := func(times int) int64 {
		for range times {
			require.NoError(t, cluster.Fund(t.Context(), owner, 1))
		}
		tip, err := chain.Tip(t.Context(), solana.Confirmed)
		require.NoError(t, err)
		return tip.Slot
	}
	before, last := fund(3), fund(60)
	fund(2)
	seen := map[sol.Signature]bool{}
	for mention, err := range chain.History(t.Context(), solana.Devnet.TokenAccount(owner), before+1, last) {
		require.NoError(t, err)
		seen[mention.Signature] = true
	}
	require.Len(t, seen, 60)
}

func TestANodeThatLagsProvesNoAbsence(t *testing.T) {
	t.Parallel()
	chain, err := solana.NewChain(testchain.New(t).URL, solana.Devnet)
	require.NoError(t, err)
	const future = 1 << 40
	_, err = chain.Absent(t.Context(), sol.Signature{1}, 0, future)
	require.ErrorContains(t, err, "has not reached")
	var last error
	for _, last = range chain.History(t.Context(), sol.PublicKey{1}, 0, future) {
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
	chain, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(t, err)
	_, err = chain.Absent(t.Context(), sol.Signature{1}, 100, 800)
	require.ErrorContains(t, err, "history begins at slot 500")
}

func TestTheWrongNetworkIsRefused(t *testing.T) {
	t.Parallel()
	chain, err := solana.NewChain(testchain.New(t).URL, solana.Mainnet)
	require.NoError(t, err)
	require.ErrorContains(t, chain.CheckNetwork(t.Context()), "does not serve mainnet")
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
		chain, err := solana.NewChain(node.URL+"/v2/plum?api-key=otter", solana.Devnet)
		require.NoError(t, err)
		_, err = chain.Tip(t.Context(), solana.Confirmed)
		require.Error(t, err)
		require.NotRegexp(t, "plum|otter", err.Error())

		remote, err := solana.RemoteFacilitator(node.URL + "/v2/plum?api-key=otter")
		require.NoError(t, err)
		_, err = remote.Verify(t.Context(), []byte(`{"x402Version":2}`), []byte(`{}`))
		require.Error(t, err)
		require.NotRegexp(t, "plum|otter", err.Error())
	}
}
