package purse_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wire"
)

func TestASiteThatChargesForItselfIsPaidDirectlyAndOnlyThat(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.enforce(s.owner, siteFee)
	s.requireRun("hours", siteFee, 0)
	s.requireRun("hours", siteFee, 0)

	// The agent's terms are fresh, yet out of date.
	s.setFee(3000)
	s.enforce(s.owner, 3000)
	s.requireRun("order", 3000, 0)
	require.EqualValues(t, 3, s.calls.Load())
	s.requireIncome(0, 2*siteFee+3000)
}

func TestOnlyTheListedFeeGoesToTheProvenWalletUnlessTheOriginIsAllowed(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.enforce(s.owner, siteFee+1)
	s.requireStopped("order", replay.CodePaymentRequired, "its listed fee is $0.002")
	s.enforce(s.user, siteFee)
	s.requireStopped("hours", replay.CodePaymentRequired, "pay itself")
	stranger := s.Buyer(0)
	s.enforce(stranger, siteFee)
	s.requireStopped("hours", replay.CodePaymentRequired, "another wallet")
	require.NoError(t, s.agent.Purse.AllowOrigin(s.origin, siteFee-1))
	s.requireStopped("hours", replay.CodePaymentRequired, "another wallet")
	s.requireIncome(0, 0)

	s.enforce(stranger, 5000)
	require.NoError(t, s.agent.Purse.AllowOrigin(s.origin+"/any/page", 5000))
	s.changeWallet(func(w *purse.Settings) { w.Caps.PerCall = 4999 })
	s.requireStopped("hours", replay.CodePaymentRequired, "one call may cost")
	s.changeWallet(func(w *purse.Settings) { w.Caps.PerCall, w.Caps.Daily = usdc.Dollar, 9999 })
	s.requireRun("hours", 5000, 0)
	s.requireStopped("hours", replay.CodePaymentRequired, "daily cap")
	require.NoError(t, s.agent.Purse.AllowOrigin(s.origin, 0))
	s.requireStopped("hours", replay.CodePaymentRequired, "another wallet")
	require.EqualValues(t, 5000, s.OnChain(stranger.Address))
}

func TestAPaymentForARequestThatFailedIsUsedByTheNextRun(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.enforce(s.owner, siteFee)
	s.status.Store(http.StatusBadGateway)
	failed := s.run("hours")
	require.Equal(t, replay.Failed, failed.Status)
	require.Equal(t, siteFee, failed.SiteFee.Paid)
	require.Greater(t, s.calls.Load(), int64(1), "a read is tried again")

	s.status.Store(http.StatusOK)
	s.agent = s.process(s.agent.Home.Dir)
	s.requireRun("hours", 0, 0)
	s.requireIncome(0, siteFee)
}

func TestALostAnswerIsFetchedAgainWithoutPayingUnlessItIsAStaleRead(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	proxy := s.enforce(s.owner, siteFee)
	s.answerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(wire.PaymentHeader) == "" {
			proxy.ServeHTTP(w, r)
			return
		}
		proxy.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}))
	require.Equal(t, replay.OutcomeUnknown, s.run("order").Status)
	require.Equal(t, replay.Failed, s.run("hours").Status)
	s.answerWith(proxy)
	s.wait(time.Hour)
	s.requireRun("order", 0, 0)
	require.EqualValues(t, 2, s.calls.Load(), "the write is not made twice")
	s.requireRun("hours", siteFee, 0)
	require.EqualValues(t, 3, s.calls.Load())
	s.requireIncome(0, 3*siteFee)
}

func TestASiteCannotMilkARunWithRedirects(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	proxy := s.enforce(s.owner, siteFee)
	s.status.Store(http.StatusFound)
	s.answerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", fmt.Sprint("/hours?hop=", s.calls.Load()))
		proxy.ServeHTTP(w, r)
	}))
	require.Contains(t, s.run("hours").Reason, "more than the 2 payments")
	s.requireIncome(0, 2*siteFee)
}

func TestTheTriesOfOneCallShareItsCap(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.enforce(s.owner, siteFee)
	s.changeWallet(func(w *purse.Settings) { w.Caps.PerCall = 2*siteFee - 1 })
	entry, err := s.agent.Library.Get("hours")
	require.NoError(t, err)
	signed := new(purse.Bills)

	var r replay.Result
	for _, want := range []replay.Status{replay.Succeeded, replay.Failed} {
		r, err = s.agent.Runner.RunEntry(t.Context(), entry, replay.Call{}, signed)
		require.NoError(t, err)
		require.Equal(t, want, r.Status, r.Reason)
	}
	require.Contains(t, r.Reason, "one call may cost")

	// Nor is the listed fee due on top, if a later try is not charged.
	s.answerWith(s)
	r, err = s.agent.Runner.RunEntry(t.Context(), entry, replay.Call{}, signed)
	require.NoError(t, err)
	require.Equal(t, replay.Succeeded, r.Status, r.Reason)
	s.requireIncome(0, siteFee)
}

func TestHealingPaysFromTheSameCapAsTheTryThatFailed(t *testing.T) {
	t.Parallel()
	for limit, fees := range map[usdc.Amount]usdc.Amount{2*siteFee - 1: siteFee, 2 * siteFee: 2 * siteFee} {
		s := newOwnedSite(t, usdc.Dollar)
		s.enforce(s.owner, siteFee)
		s.changeWallet(func(w *purse.Settings) { w.Caps.PerCall = limit })
		working, err := s.agent.Library.Get("hours")
		require.NoError(t, err)
		repair, err := working.Skill.Marshal()
		require.NoError(t, err)
		s.interceptMarket(func(w http.ResponseWriter, r *http.Request, market http.Handler) {
			if r.URL.Path != "/v1/skills/hours/source" {
				market.ServeHTTP(w, r)
			} else if err := json.NewEncoder(w).Encode(api.Source{YAML: string(repair)}); err != nil {
				t.Error(err)
			}
		})
		broken := working.Skill.Clone()
		broken.Steps[0].Guards = []skill.Guard{{Selector: skill.Selector{In: skill.Header, Path: "X-Gone"}}}
		require.NoError(t, s.agent.Library.Install(broken, working.Source))

		resolved, err := s.agent.Resolver.Resolve(t.Context(), resolve.Intent{Skill: "hours"})
		require.NoError(t, err)
		require.Equal(t, fees == 2*siteFee, resolved.Status == replay.Succeeded, resolved.Reason)
		s.requireIncome(0, fees)
	}
}

func TestAPaidWriteWhoseAnswerWasNotKeptHasAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	proxy := s.enforce(s.owner, siteFee)
	var shown atomic.Int64
	s.answerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get(wire.PaymentHeader) == "":
			proxy.ServeHTTP(w, r)
		case shown.Add(1) == 1:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			http.Error(w, `{"x402Version": 2, "error": "payment_closed"}`, http.StatusGone)
		}
	}))
	for range 2 {
		require.Equal(t, replay.OutcomeUnknown, s.run("order").Status)
	}
	require.EqualValues(t, 1, s.calls.Load())
	s.requireIncome(0, siteFee)
}
