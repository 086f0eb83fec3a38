package purse_test

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

func TestOnlyASuccessfulRunPaysTheListedFee(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.requireRun("hours", siteFee, 0)
	s.requireRun("order", siteFee, 0)
	for _, call := range []replay.Call{{DryRun: true}, {}} {
		result, err := s.agent.Runner.Run(t.Context(), "order", call)
		require.NoError(t, err)
		require.NotEqual(t, replay.Succeeded, result.Status)
	}
	s.status.Store(http.StatusInternalServerError)
	require.Equal(t, replay.Failed, s.run("hours").Status)
	require.Equal(t, replay.OutcomeUnknown, s.run("order").Status)
	s.requireIncome(2*siteFee, 0)
	s.RequireReconciled()
}

func TestFeesOwedToAMarketThatWasDownArePaidOnceBySeveralProcesses(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.requireRun("hours", siteFee, 0)
	asked, restore := s.breakMarket()
	for range 5 {
		s.requireRun("hours", 0, siteFee)
	}
	require.EqualValues(t, 1, asked.Load())
	require.Equal(t, 5*siteFee, s.owed())

	restore()
	paid := make([]usdc.Amount, 3)
	var all sync.WaitGroup
	for i := range paid {
		process := s.process(s.agent.Home.Dir)
		all.Go(func() {
			var err error
			paid[i], err = process.Fees.PayOwed(t.Context())
			assert.NoError(t, err)
		})
	}
	all.Wait()
	require.Equal(t, 5*siteFee, paid[0]+paid[1]+paid[2])
	s.requireRun("hours", siteFee, 0)
	s.requireIncome(7*siteFee, 0)
}

func TestAFeeIsPaidOnceWhereverItsProcessDies(t *testing.T) {
	t.Parallel()
	for name, topUp := range map[string]usdc.Amount{"from the balance": 10 * usdc.Cent, "by transfer": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newOwnedSite(t, usdc.Dollar)
			s.changeWallet(func(w *purse.Settings) { w.AutoTopUp = topUp })
			ctx, crash := context.WithCancel(t.Context())
			restore := s.interceptMarket(func(w http.ResponseWriter, r *http.Request, market http.Handler) {
				answer := httptest.NewRecorder()
				market.ServeHTTP(answer, r)
				if r.URL.Path == "/v1/site-fees" && answer.Code == http.StatusOK {
					crash()
					panic(http.ErrAbortHandler)
				}
				relay(w, answer)
			})
			result, err := s.agent.Runner.Run(ctx, "hours", replay.Call{})
			require.NoError(t, err)
			require.Equal(t, siteFee, result.SiteFee.Owed)
			restore()
			owed, err := s.agent.Fees.Owed()
			require.NoError(t, err)
			path := s.agent.Home.Path("wallet", "owed", owed[0].Run+".json")
			record, err := os.ReadFile(path)
			require.NoError(t, err)
			s.agent = s.process(s.agent.Home.Dir)
			s.requireRun("hours", siteFee, 0)
			s.requireIncome(2*siteFee, 0)

			// This time the wallet has noted the payment, and the process dies before it forgets the debt.
			require.NoError(t, home.WritePrivate(path, record))
			s.requireRun("hours", siteFee, 0)
			s.requireIncome(3*siteFee, 0)
			s.RequireReconciled()
		})
	}
}

func TestARunThatCannotBePaidForDoesNotStart(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, siteFee)
	s.changeWallet(func(w *purse.Settings) { w.Caps.PerCall = siteFee - 1 })
	s.requireStopped("hours", purse.CodeFeeUnpaid, "one call may cost")
	s.changeWallet(func(w *purse.Settings) { w.Caps.PerCall, w.Caps.Daily = usdc.Dollar, 2*siteFee-1 })
	s.requireRun("hours", siteFee, 0)
	s.requireStopped("hours", purse.CodeFeeUnpaid, "daily cap")

	s.changeWallet(func(w *purse.Settings) { w.Caps.Daily = usdc.Dollar })
	s.requireRun("hours", 0, siteFee)
	s.requireStopped("hours", purse.CodeFeeUnpaid, "insufficient funds")

	s.agent = s.process(t.TempDir())
	s.install("hours", http.MethodGet, library.Source{})
	s.requireStopped("hours", purse.CodeFeeUnpaid, "there is no wallet")
}

func TestDebtToAMarketThatIsDownIsBounded(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.setFee(usdc.Cent)
	s.requireRun("hours", usdc.Cent, 0)
	s.breakMarket()
	for range purse.MaxOwed / usdc.Cent {
		s.requireRun("hours", 0, usdc.Cent)
	}
	s.requireStopped("hours", purse.CodeFeeUnpaid, "too much is owed")
}

func TestAFeeThatTheMarketRefusesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	_, err := s.agent.Fees.Owe(t.Context(), purse.OwedFee{
		Market: s.URL, SiteFeeRequest: api.SiteFeeRequest{Skill: "hours", Origin: s.origin, Payee: "nobody", Fee: 1},
	})
	require.Error(t, err)
	_, restore := s.breakMarket()
	_, err = s.agent.Fees.Owe(t.Context(), purse.OwedFee{
		Market: s.URL, SiteFeeRequest: api.SiteFeeRequest{
			Skill: "hours", Origin: s.origin, Payee: s.owner.Address.String(), Fee: siteFee,
		},
	})
	require.Error(t, err)
	restore()
	paid, err := s.agent.Fees.PayOwed(t.Context())
	require.ErrorContains(t, err, "addresses of wallets")
	require.Equal(t, siteFee, paid)
}

func TestInTheBackgroundFeesArePaidWithNoRunWaiting(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.requireRun("hours", siteFee, 0)
	runsOver := make(chan struct{})
	s.interceptMarket(func(w http.ResponseWriter, r *http.Request, market http.Handler) {
		select {
		case <-runsOver:
			market.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	})
	defer s.agent.Fees.PayInBackground(t.Context(), func(err error) { t.Error(err) })()
	for range 3 {
		s.requireRun("hours", 0, siteFee)
	}
	close(runsOver)
	require.Eventually(t, func() bool { return s.owed() == 0 }, time.Minute, 10*time.Millisecond)
	s.requireIncome(4*siteFee, 0)
}

func TestRunsStopOnceTheBackgroundFindsNoFundsAndGoOnWithNewOnes(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, 0)
	reports := make(chan error, 10)
	defer s.agent.Fees.PayInBackground(t.Context(), func(err error) { reports <- err })()
	s.requireRun("hours", 0, siteFee)
	require.ErrorIs(t, <-reports, wallet.ErrNoFunds)
	s.requireStopped("hours", purse.CodeFeeUnpaid, "insufficient funds")

	require.NoError(t, s.Cluster.Fund(t.Context(), s.user.Address, int64(usdc.Dollar)))
	s.requireRun("hours", 0, siteFee)
	require.Eventually(t, func() bool { return s.owed() == 0 }, time.Minute, 10*time.Millisecond)
	s.requireIncome(2*siteFee, 0)
}

func relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}
