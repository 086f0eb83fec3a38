package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// An answerLoser interrupts its command as the market accepts a withdrawal.
type answerLoser struct {
	http.RoundTripper
	interrupt context.CancelFunc
}

func (l answerLoser) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := l.RoundTripper.RoundTrip(r)
	if err != nil || r.URL.Path != "/v1/withdrawals" || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	_ = response.Body.Close()
	l.interrupt()
	return nil, io.ErrUnexpectedEOF
}

func TestARepeatedWithdrawalIsMadeOnceThoughItsChargeHasMoved(t *testing.T) {
	m := testmarket.New(t)
	m.SetGas(200 * usdc.Dollar)
	buyer := m.Buyer(usdc.Dollar)
	settleIn(t, m, buyer)
	jsonOf[wallet.Receipt](t, 0, "wallet", "top-up", "1")
	balance := func() usdc.Amount { return m.InBook(accounts.Balance.Of(buyer.Address)) }
	loseAnswer := func(amount string) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		direct := http.DefaultTransport
		defer func() { http.DefaultTransport = direct }()
		http.DefaultTransport = answerLoser{direct, interrupt}
		require.NotZero(t, execute(ctx, []string{"wallet", "withdraw", amount}, strings.NewReader(""), io.Discard, io.Discard))
	}

	before := balance()
	first := jsonOf[api.PayoutTerms](t, 0, "wallet", "withdraw", "0.20", "--dry-run")
	loseAnswer("0.20")
	require.Equal(t, before-20*usdc.Cent, balance())
	m.SetGas(220 * usdc.Dollar)
	require.NotEqual(t, first.Charge, jsonOf[api.PayoutTerms](t, 0, "wallet", "withdraw", "0.20", "--dry-run").Charge)
	require.Contains(t, jsonOf[failure](t, 1, "wallet", "withdraw", "0.20", "--max-charge", "0").Error, "is unfinished")
	jsonOf[api.Payout](t, 0, "wallet", "withdraw", "0.10")
	require.Equal(t, first.Charge, jsonOf[api.Payout](t, 0, "wallet", "withdraw", "0.20").Charges)
	require.Equal(t, before-30*usdc.Cent, balance())
	jsonOf[api.Payout](t, 0, "wallet", "withdraw", "0.20")
	require.Equal(t, before-50*usdc.Cent, balance(), "once it is answered, the same command is a new withdrawal")

	loseAnswer("all")
	require.Equal(t, before-50*usdc.Cent, jsonOf[api.Payout](t, 0, "wallet", "withdraw", "all").Amount)

	var shown strings.Builder
	require.Zero(t, execute(t.Context(), []string{"wallet", "verify"}, strings.NewReader(""), &shown, &shown))
	require.Contains(t, shown.String(), "Payouts took "+before.String())
}
