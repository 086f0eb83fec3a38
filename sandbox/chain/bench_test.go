package chain_test

import (
	"fmt"
	"testing"

	"github.com/gagliardetto/solana-go/rpc"
	"github.com/stretchr/testify/require"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/facilitator"
	"golang.org/x/sync/errgroup"
)

// BenchmarkPayments has 64 buyers sign, verify and settle through the x402 SDK.
func BenchmarkPayments(b *testing.B) {
	ctx, s := b.Context(), newSale(b, int64(b.N)*1000)
	scheme, terms := facilitator.NewExactSvmScheme(s.feePayer), s.terms(1)
	var buyers errgroup.Group
	buyers.SetLimit(64)
	b.ResetTimer()
	for range b.N {
		buyers.Go(func() error {
			payment, err := s.pay(ctx, terms)
			if err == nil {
				_, err = scheme.Verify(ctx, payment, terms, nil)
			}
			if err == nil {
				_, err = scheme.Settle(ctx, payment, terms, nil)
			}
			return err
		})
	}
	require.NoError(b, buyers.Wait())
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "payments/s")
	require.Equal(b, b.N*1000, usdcOf(b, s.feePayer.rpc, s.seller, confirmed))
}

// BenchmarkLongHistory restarts and pages a chain of 100,000 transfers to one account.
func BenchmarkLongHistory(b *testing.B) {
	f := newFixture(b)
	for block := range 1000 {
		blockhash := f.blockhash()
		var senders errgroup.Group
		senders.SetLimit(4)
		for i := range 100 {
			tx := f.sign(blockhash, f.transfer(1, fmt.Sprintf("%016d%016d", block, i)))
			senders.Go(func() error { return f.trySend(tx) })
		}
		require.NoError(b, senders.Wait())
		f.advance(1)
	}
	b.Run("restart", func(b *testing.B) {
		for b.Loop() {
			f.Kill()
			f.start()
		}
	})
	b.Run("page of 1000", func(b *testing.B) {
		var opts rpc.GetSignaturesForAddressOpts
		for b.Loop() {
			page := f.history(opts)
			opts = rpc.GetSignaturesForAddressOpts{}
			if len(page) == 1000 {
				opts.Before = page[999].Signature
			}
		}
	})
	require.Equal(b, 100_000, f.received(confirmed))
}
