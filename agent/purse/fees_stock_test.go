package purse_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"
	x402http "github.com/x402-foundation/x402/go/v2/http"
	"github.com/x402-foundation/x402/go/v2/http/nethttp"
	exact "github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/server"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A moodyFacilitator is the real one, except for the faults that are switched on.
type moodyFacilitator struct {
	x402.FacilitatorClient
	// refuses fails verification. pends calls a settlement pending, and lands says whether it is sent to the chain.
	refuses, pends, lands atomic.Bool
}

func (f *moodyFacilitator) Verify(ctx context.Context, payload, terms []byte) (*x402.VerifyResponse, error) {
	if f.refuses.Load() {
		return nil, x402.NewVerifyError("insufficient_funds", "", "")
	}
	return f.FacilitatorClient.Verify(ctx, payload, terms)
}

func (f *moodyFacilitator) Settle(ctx context.Context, payload, terms []byte) (*x402.SettleResponse, error) {
	if !f.pends.Load() {
		return f.FacilitatorClient.Settle(ctx, payload, terms)
	}
	if f.lands.Swap(false) {
		if _, err := f.FacilitatorClient.Settle(ctx, payload, terms); err != nil {
			return nil, err
		}
	}
	return nil, x402.NewSettleError("settlement_pending", "", x402.Network(solana.Devnet.ID), "the-transaction", "")
}

// stockSite is an owned site behind the x402 SDK's own middleware.
func stockSite(t *testing.T) (*ownedSite, *moodyFacilitator, http.Handler) {
	s := newOwnedSite(t, usdc.Dollar)
	require.NoError(t, s.Cluster.Fund(t.Context(), s.owner.Address, 0))
	facilitator, network := &moodyFacilitator{FacilitatorClient: s.Config.Facilitator}, x402.Network(solana.Devnet.ID)
	price := x402http.PaymentOptions{
		{Scheme: "exact", Network: network, PayTo: s.owner.Address.String(), Price: siteFee.String()},
	}
	site := nethttp.X402Payment(nethttp.Config{
		Routes: x402http.RoutesConfig{"*": {Accepts: price}}, Facilitator: facilitator,
		Schemes: []nethttp.SchemeConfig{{Network: network, Server: exact.NewExactSvmScheme()}},
	})(s)
	s.answerWith(site)
	return s, facilitator, site
}

func TestAStockSiteIsPaidForEachWriteThatItConfirms(t *testing.T) {
	t.Parallel()
	s, facilitator, _ := stockSite(t)
	facilitator.refuses.Store(true)
	s.requireStopped("order", replay.CodePaymentRequired, "refused the payment")
	facilitator.refuses.Store(false)
	s.status.Store(http.StatusUnprocessableEntity)
	require.Equal(t, replay.Failed, s.run("order").Status)

	s.status.Store(http.StatusOK)
	s.requireRun("order", siteFee, 0)
	s.requireRun("order", siteFee, 0)
	s.requireIncome(0, 2*siteFee)
}

func TestAStockSiteIsNotPaidOrWrittenToTwiceAfterAnUnclearEnd(t *testing.T) {
	t.Parallel()
	for fault, paid := range map[string]usdc.Amount{"pending and landed": siteFee, "pending": 0, "answer lost": siteFee} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			s, facilitator, site := stockSite(t)
			// The write carries a new token on each try.
			entry, err := s.agent.Library.Get("order")
			require.NoError(t, err)
			order := *entry.Skill
			order.Steps = []skill.Step{order.Steps[0]}
			order.Steps[0].Query = []skill.Pair{{Name: "token", Value: "${new.uuid}"}}
			require.NoError(t, s.agent.Library.Install(&order, entry.Source))

			facilitator.pends.Store(fault != "answer lost")
			facilitator.lands.Store(paid > 0)
			s.answerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if fault == "answer lost" && r.Header.Get(wire.PaymentHeader) != "" {
					site.ServeHTTP(httptest.NewRecorder(), r)
					panic(http.ErrAbortHandler)
				}
				site.ServeHTTP(w, r)
			}))
			first := s.run("order")
			require.Equal(t, replay.OutcomeUnknown, first.Status, first.Reason)
			require.Len(t, first.Effects, 1)
			require.Equal(t, siteFee, first.SiteFee.Paid)

			facilitator.pends.Store(false)
			s.answerWith(site)
			for range 3 {
				s.agent = s.process(s.agent.Home.Dir)
				again := s.run("order")
				require.Equal(t, replay.OutcomeUnknown, again.Status, again.Reason)
				require.Zero(t, again.SiteFee.Total())
			}
			require.EqualValues(t, 1, s.calls.Load())
			s.requireIncome(0, paid)
		})
	}
}

func TestAReadWhoseSettlementIsPendingShowsTheSamePaymentAgain(t *testing.T) {
	t.Parallel()
	s, facilitator, _ := stockSite(t)
	facilitator.pends.Store(true)
	require.Equal(t, siteFee, s.run("hours").SiteFee.Paid)
	require.Zero(t, s.run("hours").SiteFee.Paid)
	facilitator.pends.Store(false)
	s.requireRun("hours", 0, 0)
	s.requireIncome(0, siteFee)
}

func TestTheWalletHoldsAWriteInDoubtAndThenLetsItBeMadeOnPurpose(t *testing.T) {
	t.Parallel()
	s, facilitator, _ := stockSite(t)
	s.user.Config.Now = s.agent.Home.Now
	w := s.Client(s.user.Config).Wallet
	order := wallet.Request{Method: http.MethodPost, URL: s.origin + "/order"}
	facilitator.pends.Store(true)
	facilitator.lands.Store(true)
	answer, err := w.Do(t.Context(), order)
	require.ErrorIs(t, err, wallet.ErrMayBeDone)
	require.Equal(t, wallet.Unfinished, answer.Receipt.State)

	facilitator.pends.Store(false)
	for _, wait := range []time.Duration{0, 4 * time.Minute, time.Hour} {
		s.wait(wait)
		_, err = w.Do(t.Context(), order)
		require.ErrorIs(t, err, wallet.ErrMayBeDone)
	}
	require.EqualValues(t, 1, s.calls.Load())
	receipts, err := w.Receipts(t.Context(), 10)
	require.NoError(t, err)
	require.Len(t, receipts, 1)
	require.Equal(t, wallet.Unconfirmed, receipts[0].State)
	require.Equal(t, "the-transaction", receipts[0].Transaction)

	answer, err = w.Do(t.Context(), order)
	require.NoError(t, err)
	require.Equal(t, wallet.Paid, answer.Receipt.State)
	s.requireIncome(0, 2*siteFee)
}
