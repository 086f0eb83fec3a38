package signerd_test

import (
	"errors"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// pastExpiry is enough blocks for every batch so far to have expired in a finalized one.
const pastExpiry = 250

// A payer is a signer of $100, with limits of $4 for one payout and $10 for a day, and a worker that calls it.
type payer struct {
	*signerd.Local
	t        *testing.T
	config   signerd.LocalConfig
	cluster  *sandboxchain.Chain
	node     *solana.Chain
	feePayer solana.Key
	payee    chain.Address
	ahead    atomic.Int64
}

func newPayer(t *testing.T) *payer {
	t.Helper()
	t.Parallel()
	p := &payer{t: t, cluster: testchain.New(t), feePayer: solana.NewKey(), payee: solana.NewKey().Address()}
	var err error
	p.node, err = solana.NewChain(p.cluster.URL, solana.Devnet)
	require.NoError(t, err)
	p.config = signerd.LocalConfig{
		Folder: signerd.Folder(t.TempDir()), Network: p.node, Key: solana.NewKey(), Market: "https://market.example",
		Now: func() time.Time { return time.Now().Add(time.Duration(p.ahead.Load())) }, Logger: slog.New(slog.DiscardHandler),
	}
	require.NoError(t, errors.Join(p.cluster.Fund(t.Context(), p.config.Key.Address(), int64(100*usdc.Dollar)),
		p.cluster.Fund(t.Context(), p.payee, 0), p.cluster.Airdrop(t.Context(), p.feePayer.Address(), solana.LamportsPerSOL)))
	p.start()
	t.Cleanup(func() { require.NoError(t, p.Stop()) })
	require.NoError(t, p.change(func(treasury *custody.Treasury) {
		treasury.Limits = custody.Limits{PerPayout: 4 * usdc.Dollar, PerDay: 10 * usdc.Dollar}
	}))
	return p
}

func (p *payer) start() {
	p.t.Helper()
	local, err := signerd.StartLocal(p.t.Context(), p.config)
	require.NoError(p.t, err)
	p.Local = local
}

func (p *payer) change(change func(*custody.Treasury)) error {
	return p.Update(func(state *signerd.State) error {
		change(state.Statement.Treasuries[p.node.ID()])
		return nil
	})
}

func (p *payer) request(amounts ...usdc.Amount) custody.PayoutRequest {
	request := custody.PayoutRequest{Network: p.node.ID(), FeePayer: p.feePayer.Address()}
	for _, amount := range amounts {
		request.Transfers = append(request.Transfers, chain.Transfer{To: p.payee, Amount: amount})
	}
	return request
}

func (p *payer) sign(request custody.PayoutRequest) chain.Draft {
	p.t.Helper()
	draft, err := p.Client.SignPayouts(p.t.Context(), request)
	require.NoError(p.t, err)
	return draft
}

func (p *payer) refusal(request custody.PayoutRequest) custody.RefusalError {
	p.t.Helper()
	_, err := p.Client.SignPayouts(p.t.Context(), request)
	var refusal *custody.RefusalError
	require.ErrorAs(p.t, err, &refusal)
	refusal.Message = ""
	return *refusal
}

// land sends a draft, and returns its final transaction.
func (p *payer) land(draft chain.Draft) chain.Transaction {
	p.t.Helper()
	batch, err := p.node.CompleteBatch(p.t.Context(), draft, p.feePayer)
	require.NoError(p.t, err)
	require.NoError(p.t, p.node.Send(p.t.Context(), batch.Transaction))
	require.NoError(p.t, p.cluster.Advance(p.t.Context(), sandboxchain.FinalityBlocks+2))
	landed, err := p.node.Transaction(p.t.Context(), batch.Signature, chain.Finalized)
	require.NoError(p.t, err)
	return landed
}

func (p *payer) requireLeft(want usdc.Amount) {
	p.t.Helper()
	allowance, err := p.Client.Allowance(p.t.Context(), p.node.ID())
	require.NoError(p.t, err)
	require.Equal(p.t, want, allowance.Left)
}

func TestARefusalNamesItsLimitAndWhatIsLeftEvenAfterARestart(t *testing.T) {
	p := newPayer(t)
	require.Equal(t, custody.RefusalError{Code: custody.OverPayoutLimit, Limit: 4 * usdc.Dollar, Left: 4 * usdc.Dollar},
		p.refusal(p.request(usdc.Dollar, 4*usdc.Dollar+1)))
	require.False(t, p.land(p.sign(p.request(4*usdc.Dollar, 3*usdc.Dollar))).Failed)

	require.NoError(t, p.Stop())
	p.start()
	require.Equal(t, custody.RefusalError{Code: custody.OverDailyLimit, Limit: 10 * usdc.Dollar, Left: 3 * usdc.Dollar},
		p.refusal(p.request(2*usdc.Dollar, usdc.Dollar+1)))
	require.False(t, p.land(p.sign(p.request(3*usdc.Dollar))).Failed)
	p.requireLeft(0)
}

func TestCallersAtOnceGetNoMoreThanTheDailyLimit(t *testing.T) {
	p := newPayer(t)
	require.NoError(t, p.cluster.Hold(t.Context()))
	var callers sync.WaitGroup
	failures := make([]error, 24)
	for i := range failures {
		callers.Go(func() { _, failures[i] = p.Client.SignPayouts(t.Context(), p.request(3*usdc.Dollar)) })
	}
	callers.Wait()
	signed := slices.DeleteFunc(failures, func(err error) bool { return custody.Refused(err, custody.OverDailyLimit) })
	require.Equal(t, []error{nil, nil, nil}, signed)
}

func TestOnlyWhatCanNeverLandStopsCountingBeforeADayHasPassed(t *testing.T) {
	p := newPayer(t)
	require.False(t, p.land(p.sign(p.request(4*usdc.Dollar))).Failed)
	toNoAccount := p.request(2 * usdc.Dollar)
	toNoAccount.Transfers[0].To = solana.NewKey().Address()
	require.True(t, p.land(p.sign(toNoAccount)).Failed)
	require.NoError(t, p.cluster.Advance(t.Context(), pastExpiry))
	p.requireLeft(6 * usdc.Dollar)

	p.sign(p.request(4 * usdc.Dollar))
	p.requireLeft(2 * usdc.Dollar)
	require.NoError(t, p.cluster.Advance(t.Context(), pastExpiry))
	require.NoError(t, p.cluster.SetFaults(t.Context(), sandboxchain.Faults{FailedRead: 1}))
	p.requireLeft(2 * usdc.Dollar)
	require.NoError(t, p.cluster.SetFaults(t.Context(), sandboxchain.Faults{}))
	// Signing finds out by itself that the unsent batch has expired.
	require.False(t, p.land(p.sign(p.request(3*usdc.Dollar))).Failed)
	require.NoError(t, p.cluster.Advance(t.Context(), pastExpiry))

	p.ahead.Store(int64(24*time.Hour - 10*time.Minute))
	p.requireLeft(3 * usdc.Dollar)
	p.ahead.Store(int64(24*time.Hour + 5*time.Minute))
	p.requireLeft(10 * usdc.Dollar)
}

func TestABatchThatCanStillLandCountsHoweverOldItIs(t *testing.T) {
	p := newPayer(t)
	p.sign(p.request(4 * usdc.Dollar))
	p.ahead.Store(int64(48 * time.Hour))
	p.requireLeft(6 * usdc.Dollar)
	require.NoError(t, p.cluster.Advance(t.Context(), pastExpiry))
	p.requireLeft(10 * usdc.Dollar)
}

func TestABatchFromARetiredKeyCountsAgainstTheSameLimit(t *testing.T) {
	p, next := newPayer(t), solana.NewKey()
	rotate := func(treasury *custody.Treasury) {
		treasury.Address, treasury.Retired = next.Address(), []chain.Address{treasury.Address}
	}
	require.ErrorContains(t, p.change(rotate), "has no key for")
	require.NoError(t, p.Folder().Keys().Add(next))
	inFlight := p.sign(p.request(usdc.Dollar))
	require.NoError(t, p.change(rotate))
	require.False(t, p.land(inFlight).Failed)
	fromRetired := p.request(2 * usdc.Dollar)
	fromRetired.From = p.config.Key.Address()
	require.False(t, p.land(p.sign(fromRetired)).Failed)
	require.Equal(t, next.Address(), p.sign(p.request(usdc.Dollar)).From)
	require.NoError(t, p.cluster.Advance(t.Context(), pastExpiry))
	p.requireLeft(7 * usdc.Dollar)
}

func TestAMalformedBatchIsRefusedAndCountsForNothing(t *testing.T) {
	p, spare := newPayer(t), solana.NewKey()
	require.NoError(t, p.Folder().Keys().Add(spare))
	for name, spoil := range map[string]func(*custody.PayoutRequest){
		"a negative amount":      func(r *custody.PayoutRequest) { r.Transfers[1].Amount = -usdc.Dollar },
		"no amount":              func(r *custody.PayoutRequest) { r.Transfers[1].Amount = 0 },
		"no payee":               func(r *custody.PayoutRequest) { r.Transfers[1].To = chain.Address{} },
		"no transfer":            func(r *custody.PayoutRequest) { r.Transfers = nil },
		"too many transfers":     func(r *custody.PayoutRequest) { r.Transfers = slices.Repeat(r.Transfers, 20) },
		"no fee payer":           func(r *custody.PayoutRequest) { r.FeePayer = chain.Address{} },
		"the treasury pays":      func(r *custody.PayoutRequest) { r.FeePayer = p.config.Key.Address() },
		"a key that is unused":   func(r *custody.PayoutRequest) { r.From = spare.Address() },
		"a network it is not on": func(r *custody.PayoutRequest) { r.Network = solana.Mainnet.ID },
	} {
		request := p.request(usdc.Cent, usdc.Cent)
		spoil(&request)
		require.Equal(t, custody.Invalid, p.refusal(request).Code, name)
	}
	p.requireLeft(10 * usdc.Dollar)

	require.NoError(t, p.change(func(treasury *custody.Treasury) { treasury.Limits.PerPayout = math.MaxInt64 }))
	require.Equal(t, custody.OverDailyLimit, p.refusal(p.request(1, math.MaxInt64, math.MaxInt64, 3)).Code)
}

func TestAWorkerCannotChangeWhatWasSigned(t *testing.T) {
	p := newPayer(t)
	draft := p.sign(p.request(usdc.Dollar))
	draft.Transfers[0].Amount++
	_, err := p.node.CompleteBatch(t.Context(), draft, p.feePayer)
	require.ErrorContains(t, err, "signed for another transaction")
}

func TestNothingIsSignedThatCouldNotBeSaved(t *testing.T) {
	p := newPayer(t)
	state := filepath.Join(string(p.Folder()), "state.json")
	require.NoError(t, errors.Join(os.Remove(state), os.MkdirAll(filepath.Join(state, "in the way"), 0o700)))
	require.Equal(t, custody.Failed, p.refusal(p.request(usdc.Dollar)).Code)
}

func TestOneSignerAtATimeUsesAFolderAndOnlyForItsToken(t *testing.T) {
	p := newPayer(t)
	_, err := signerd.StartLocal(t.Context(), p.config)
	require.ErrorIs(t, err, signerd.ErrRunning)
	for _, token := range []string{"", "another"} {
		stranger, err := client.New(client.Config{URL: p.URL, Token: token})
		require.NoError(t, err)
		_, err = stranger.SignPayouts(t.Context(), p.request(usdc.Dollar))
		require.True(t, custody.Refused(err, custody.Unauthorized), err)
	}
	require.NoError(t, p.Stop())
	_, err = p.Client.Statement(t.Context())
	require.ErrorIs(t, err, client.ErrUnreachable)
}

func TestASignerRestoredFromABackupTakesOnlyItsOwnNewerStatement(t *testing.T) {
	p, ctx := newPayer(t), t.Context()
	older, err := p.Statement()
	require.NoError(t, err)
	path := filepath.Join(string(p.Folder()), "state.json")
	backup, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, p.change(func(treasury *custody.Treasury) { treasury.Limits.PerDay = usdc.Dollar }))
	newer, err := p.Statement()
	require.NoError(t, err)
	require.NoError(t, errors.Join(p.Stop(), os.WriteFile(path, backup, 0o600)))
	p.start()

	_, err = p.Client.CatchUp(ctx, custody.IdentityKey(solana.NewKey()).Sign(custody.StatementDomain, newer.Body))
	require.True(t, custody.Refused(err, custody.Invalid), err)
	p.requireLeft(10 * usdc.Dollar)
	for _, shown := range []custody.Signed{newer, older} {
		_, err = p.Client.CatchUp(ctx, shown)
		require.NoError(t, err)
		p.requireLeft(usdc.Dollar)
	}
}
