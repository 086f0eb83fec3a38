package chain_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/sandbox/chain"
)

func (f *fixture) setFaults(faults chain.Faults) {
	f.t.Helper()
	require.NoError(f.t, f.SetFaults(f.t.Context(), faults))
}

func (f *fixture) injected() chain.FaultCounts {
	f.t.Helper()
	counts, err := f.Injected(f.t.Context())
	require.NoError(f.t, err)
	return counts
}

func TestASendWhoseAnswerIsLostStillLands(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.setFaults(chain.Faults{LostAnswer: 1})
	err := f.trySend(f.payment(3))
	require.Error(t, err)
	require.NotErrorAs(t, err, new(*jsonrpc.RPCError))
	f.advance(1)
	require.Equal(t, 3, f.received(confirmed))
	require.Equal(t, chain.FaultCounts{LostAnswers: 1}, f.injected())
}

func TestADroppedSendLandsOnlyIfItIsSentAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.setFaults(chain.Faults{DroppedSend: 1})
	tx := f.payment(3)
	f.send(tx)
	f.setFaults(chain.Faults{})
	f.advance(100)
	require.Zero(t, f.received(confirmed))
	f.land(tx)
	require.Equal(t, 3, f.received(confirmed))
	require.Equal(t, chain.FaultCounts{DroppedSends: 1}, f.injected())
}

func TestLateLandingsKeepToTheirLimitAndToTheBlockhash(t *testing.T) {
	for maxLate, lastBlock := range map[int]int{10: 11, 1000: chain.BlockhashLifetimeBlocks} {
		t.Run(fmt.Sprint(maxLate), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.setFaults(chain.Faults{Seed: 1, LateLanding: 1, MaxLateBlocks: maxLate})
			const payments = 40
			for i := range payments {
				f.send(f.payment(1, fmt.Sprint(i)))
			}
			f.advance(1)
			require.Zero(t, f.received(confirmed))
			f.advance(lastBlock - 2)
			require.Positive(t, f.received(confirmed))
			require.Less(t, f.received(confirmed), payments)
			f.advance(1)
			require.Equal(t, payments, f.received(confirmed))
		})
	}
}

func TestReadsFailInThreeWaysAndAsTheSeedSays(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const hangUp = 0
	statuses := func(seed uint64) []int {
		f.setFaults(chain.Faults{Seed: seed, FailedRead: 0.5})
		seen := make([]int, 60)
		for i := range seen {
			response, err := http.Post(f.URL, "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"getSlot"}`))
			if err == nil {
				seen[i] = response.StatusCode
				response.Body.Close()
			}
		}
		return seen
	}
	first := statuses(1 << 63)
	require.Subset(t, first, []int{http.StatusOK, http.StatusTooManyRequests, http.StatusServiceUnavailable, hangUp})
	require.Equal(t, first, statuses(1<<63))
	require.NotEqual(t, first, statuses(1<<63+1))

	f.setFaults(chain.Faults{FailedRead: 1, DroppedSend: 1, LostAnswer: 1})
	require.NoError(t, f.Fund(t.Context(), address(solana.NewWallet().PublicKey()), 1), "faults spare the faucet")
}
