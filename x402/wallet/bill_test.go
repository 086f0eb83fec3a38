package wallet_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

func TestASiteThatDropsItsQuoteKeyIsNotPaidAgainForADay(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	buyer.Config.Now = m.Now
	w := m.Client(buyer.Config).Wallet
	// pay returns the site's last answer. If lost is set, the wallet gets that error in place of the answer.
	pay := func(lost error) (last testmarket.Reply) {
		const path, body = "/v1/search", `{"query":"tides"}`
		_, err := w.Pay(t.Context(), wallet.Bill{
			Method: http.MethodPost, URL: m.URL + path, Body: []byte(body), Header: m.Post(path, body, nil).Header,
			Send: func(_ context.Context, payment string) (wallet.Response, error) {
				if last = m.Post(path, body, http.Header{wire.PaymentHeader: {payment}}); lost != nil {
					return wallet.Response{}, lost
				}
				return wallet.Response{Status: last.Status, Header: last.Header, Body: []byte(last.Body)}, nil
			},
		})
		require.NoError(t, err)
		return last
	}
	require.Equal(t, http.StatusOK, pay(io.ErrUnexpectedEOF).Status)

	rekeyed := m.Config
	rekeyed.QuoteKeys = [][]byte{make([]byte, gate.MinQuoteKeyBytes)}
	m.Handle(m.Replica(rekeyed).API)
	for _, wait := range []time.Duration{0, 23 * time.Hour} {
		m.Wait(wait)
		require.Contains(t, pay(nil).Body, gate.UnknownQuote)
		require.Equal(t, usdc.Dollar-fee, m.OnChain(buyer.Address))
	}

	m.Wait(time.Hour)
	require.Equal(t, http.StatusOK, pay(nil).Status)
	require.Equal(t, usdc.Dollar-2*fee, m.OnChain(buyer.Address))
}

func TestAWriteWhoseAnswerIsGoneIsNotPaidForAgainUnasked(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	const path, body = "/v1/search", `{"query":"tides"}`
	bill := wallet.Bill{
		Method: http.MethodPost, URL: m.URL + path, Body: []byte(body), Header: m.Post(path, body, nil).Header,
		Send: func(_ context.Context, payment string) (wallet.Response, error) {
			reply := m.Post(path, body, http.Header{wire.PaymentHeader: {payment}})
			if reply.Status == http.StatusOK {
				return wallet.Response{}, io.ErrUnexpectedEOF
			}
			return wallet.Response{Status: reply.Status, Header: reply.Header, Body: []byte(reply.Body)}, nil
		},
	}
	_, err := buyer.Wallet.Pay(t.Context(), bill)
	require.NoError(t, err)
	_, err = m.DB.Exec(t.Context(), `DELETE FROM answers`)
	require.NoError(t, err)

	_, err = buyer.Wallet.Pay(t.Context(), bill)
	require.ErrorContains(t, err, "its answer is gone")
	require.Equal(t, usdc.Dollar-fee, m.OnChain(buyer.Address))
	bill.Header = m.Post(path, body, nil).Header
	_, err = buyer.Wallet.Pay(t.Context(), bill)
	require.NoError(t, err)
	require.Equal(t, usdc.Dollar-2*fee, m.OnChain(buyer.Address))
}
