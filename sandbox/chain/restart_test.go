package chain_test

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/sandbox/chain"
)

func TestEverythingReportedSurvivesAStopOrAKill(t *testing.T) {
	for name, end := range map[string]func(*chain.Chain){"stop": (*chain.Chain).Stop, "kill": (*chain.Chain).Kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			landed := f.payment(10, "landed")
			signature := f.land(landed)
			f.advance(5)
			accepted := f.send(f.payment(200))
			url, height, blockhash, lamports := f.URL, f.height(confirmed), f.blockhash(), f.lamports()
			transaction, history := f.transaction(signature), f.history(rpc.GetSignaturesForAddressOpts{})

			end(f.Chain)
			<-f.Done()
			f.start()

			require.Equal(t, url, f.URL)
			require.Equal(t, height, f.height(confirmed))
			require.Equal(t, blockhash, f.blockhash())
			require.Equal(t, lamports, f.lamports())
			require.Equal(t, transaction, f.transaction(signature))
			require.Equal(t, history, f.history(rpc.GetSignaturesForAddressOpts{}))
			require.Equal(t, 10, f.received(confirmed))
			require.Zero(t, f.received(finalized))
			requireRPCError(t, f.trySend(landed), -32002, "already been processed")

			require.NoError(t, f.Fund(t.Context(), address(f.payee), 3000))
			f.advance(1)
			require.NotNil(t, f.status(accepted))
			require.Equal(t, 3210, f.received(confirmed))
		})
	}
}

func TestAKillUnderLoadLosesNoAcknowledgedPaymentAndDoublesNone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Stop()
	f.cfg.SlotTime = 50 * time.Millisecond
	f.start()
	blockhash := f.blockhash()
	var sent []*solana.Transaction
	for i := range 2000 {
		sent = append(sent, f.sign(blockhash, f.transfer(1, strconv.Itoa(i))))
	}
	acknowledged := make(chan solana.Signature, len(sent))
	var senders sync.WaitGroup
	for share := range slices.Chunk(sent, 250) {
		senders.Go(func() {
			for _, tx := range share {
				if f.trySend(tx) != nil {
					return
				}
				acknowledged <- tx.Signatures[0]
			}
		})
	}
	require.Eventually(t, func() bool { return len(acknowledged) >= 200 }, time.Minute, time.Millisecond)
	f.Kill()
	senders.Wait()
	close(acknowledged)

	f.cfg.SlotTime = time.Hour
	f.start()
	f.advance(1)
	for signature := range acknowledged {
		require.NotNil(t, f.status(signature))
	}
	landed := 0
	for batch := range slices.Chunk(sent, 250) {
		var signatures []solana.Signature
		for _, tx := range batch {
			signatures = append(signatures, tx.Signatures[0])
		}
		statuses, err := f.rpc.GetSignatureStatuses(t.Context(), true, signatures...)
		require.NoError(t, err)
		landed += len(slices.DeleteFunc(statuses.Value, func(s *rpc.SignatureStatusesResult) bool { return s == nil }))
	}
	require.Equal(t, landed, f.received(confirmed))
}

func TestAWriteThatACrashCutShortIsDiscarded(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.land(f.payment(1))
	f.Kill()
	path := filepath.Join(f.cfg.Dir, "journal")
	journal, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(journal, journal[:700]...), 0o600))

	f.start()
	f.land(f.payment(20))
	f.Kill()
	f.start()
	require.Equal(t, 21, f.received(confirmed))
}

func TestADamagedJournalIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Stop()
	path := filepath.Join(f.cfg.Dir, "journal")
	journal, err := os.ReadFile(path)
	require.NoError(t, err)
	journal[0] = '?'
	require.NoError(t, os.WriteFile(path, journal, 0o600))

	_, err = chain.Start(t.Context(), f.cfg)
	require.ErrorContains(t, err, path+" is damaged at byte 0")
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, journal, after)
}

func TestAnIdleChainDoesNotGrow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	size := func() (bytes int64) {
		entries, err := os.ReadDir(f.cfg.Dir)
		require.NoError(t, err)
		for _, entry := range entries {
			info, err := entry.Info()
			require.NoError(t, err)
			bytes += info.Size()
		}
		return bytes
	}
	f.Stop()
	f.cfg.SlotTime = time.Millisecond
	f.start()
	before, height := size(), f.height(confirmed)
	require.Eventually(t, func() bool { return f.height(confirmed) > height+50 }, time.Minute, 10*time.Millisecond)
	f.advance(1_000_000)
	require.Equal(t, before, size())
}

func TestAChainMovesWhenItsLastPortIsTaken(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Stop()
	address := strings.TrimPrefix(f.URL, "http://")
	squatter, err := net.Listen("tcp", address)
	require.NoError(t, err)
	defer squatter.Close()

	_, err = chain.Start(t.Context(), chain.Config{Dir: f.cfg.Dir, Listen: address})
	require.ErrorContains(t, err, address+" is in use")
	f.start()
	require.NotContains(t, f.URL, address)
	require.Zero(t, f.received(confirmed))
}

func TestMisuseIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	for want, cfg := range map[string]chain.Config{
		"another chain is running": f.cfg,
		"not a loopback address":   {Dir: t.TempDir(), Listen: ":0"},
		"no folder":                {},
		"slot time":                {Dir: t.TempDir(), SlotTime: time.Microsecond},
	} {
		_, err := chain.Start(ctx, cfg)
		require.ErrorContains(t, err, want)
	}
	stranger := solana.NewWallet().PublicKey()
	require.ErrorContains(t, f.Fund(ctx, address(f.payee), -1), "negative")
	require.ErrorContains(t, f.Airdrop(ctx, address(stranger), 1), "InsufficientFundsForRent")
	require.ErrorContains(t, f.Freeze(ctx, address(stranger)), "invalid account data")
	require.ErrorContains(t, f.Advance(ctx, -1), "-1 is not from 0")
	require.ErrorContains(t, f.SetFaults(ctx, chain.Faults{FailedRead: 5}), "not from 0 to 1")
	require.ErrorContains(t, f.SetFaults(ctx, chain.Faults{LateLanding: 1}), "MaxLateBlocks")
	f.Stop()
	require.ErrorContains(t, f.Hold(ctx), "did not answer")
}
