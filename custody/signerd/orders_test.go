package signerd_test

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const courtDelay = time.Hour

// A court is a signer that only judges orders, and so needs no chain.
type court struct {
	*signerd.Local
	t     *testing.T
	start func()
	ahead atomic.Int64
}

func newCourt(t *testing.T, admins ...solana.Key) *court {
	c := &court{t: t}
	folder, key := signerd.Folder(t.TempDir()), solana.NewKey()
	require.NoError(t, folder.Keys().Add(key))
	network, err := solana.NewChain("http://unused.invalid", solana.Devnet)
	require.NoError(t, err)
	first := custody.Statement{
		Market: "https://market.example", DelaySeconds: int64(courtDelay.Seconds()),
		Treasuries: map[string]*custody.Treasury{solana.Devnet.ID: {Address: key.Address(), Limits: custody.Limits{PerDay: usdc.Dollar}}},
	}
	for _, admin := range admins {
		first.Admins = append(first.Admins, admin.Address())
	}
	require.NoError(t, folder.Init(first))
	c.start = func() {
		c.Local, err = signerd.StartLocal(t.Context(), signerd.LocalConfig{
			Folder: folder, Network: network, Market: first.Market, Logger: slog.New(slog.DiscardHandler),
			Now: func() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) },
		})
		require.NoError(t, err)
	}
	c.start()
	t.Cleanup(func() { require.NoError(t, c.Stop()) })
	return c
}

func (c *court) order(action orders.Action, approvers ...solana.Key) (judged orders.Case) {
	c.t.Helper()
	order, err := orders.New("https://market.example", c.Identity().String(), action, strings.Repeat("<", 500),
		time.Now(), orders.Lifetime)
	require.NoError(c.t, err)
	for _, admin := range approvers {
		vote, err := order.Sign(c.t.Context(), admin, orders.Approve)
		require.NoError(c.t, err)
		judged, err = c.Client.Vote(c.t.Context(), order, vote)
		require.NoError(c.t, err)
	}
	return judged
}

func (c *court) statement() custody.Statement {
	state, err := c.State()
	require.NoError(c.t, err)
	return state.Statement
}

func TestALimitRisesOnlyWithTwoAdminsSignatures(t *testing.T) {
	ann, bob := solana.NewKey(), solana.NewKey()
	c := newCourt(t, ann, bob)
	raise := &orders.SetLimit{Network: solana.Devnet.ID, Limit: orders.PerDay, Amount: 5 * usdc.Dollar}
	waiting := c.order(raise, ann)
	stranger, err := waiting.Order.Sign(t.Context(), solana.NewKey(), orders.Approve)
	require.NoError(t, err)
	misnamed := stranger
	misnamed.Admin = bob.Address()
	for _, vote := range []orders.Vote{stranger, misnamed, {}} {
		_, err := c.Client.Vote(t.Context(), waiting.Order, vote)
		require.True(t, custody.Refused(err, custody.Invalid), err)
	}
	require.True(t, custody.Refused(c.Client.NameFirstAdmins(t.Context(), []chain.Address{stranger.Admin}), custody.Invalid))
	require.Equal(t, usdc.Dollar, c.statement().Treasuries[solana.Devnet.ID].Limits.PerDay)

	done := c.order(raise, ann, bob)
	require.Equal(t, raise.Amount, c.statement().Treasuries[solana.Devnet.ID].Limits.PerDay)
	require.True(t, c.Identity().Approved(done.Order, done.Verdict))
	require.False(t, c.Identity().Approved(waiting.Order, done.Verdict))
	require.Equal(t, orders.Failed, c.order(&orders.SetLimit{Network: "solana:other", Limit: orders.Hot}, ann, bob).State)
}

func TestTheOnlyAdminsWaitSurvivesARestart(t *testing.T) {
	ann, bob := solana.NewKey(), solana.NewKey()
	c := newCourt(t, ann)
	c.order(&orders.GrantAdmin{Wallet: bob.Address()}, ann)
	for _, admins := range []int{1, 2} {
		require.NoError(t, c.Stop())
		c.ahead.Add(int64(courtDelay * 2 / 3))
		c.start()
		_, err := c.Client.Cases(t.Context())
		require.NoError(t, err)
		require.Len(t, c.statement().Admins, admins)
	}
}

func TestEveryCaseIsListedAcrossPages(t *testing.T) {
	ann := solana.NewKey()
	c := newCourt(t, ann)
	for range 40 {
		c.order(&orders.Refund{Purchase: strings.Repeat("<", 500), Amount: 1}, ann)
	}
	cases, err := c.Client.Cases(t.Context())
	require.NoError(t, err)
	require.Len(t, cases, 40)
}

func TestLostAdminsAreReplacedOnlyInAStoppedSignersFolder(t *testing.T) {
	ann, bob, cy := solana.NewKey(), solana.NewKey(), solana.NewKey()
	c := newCourt(t, ann, bob)
	c.order(&orders.Refund{Purchase: "p1", Amount: 1}, bob)
	admins, serial := []chain.Address{ann.Address(), cy.Address()}, c.statement().Serial
	require.ErrorIs(t, c.Folder().ReplaceAdmins(admins), signerd.ErrRunning)
	require.NoError(t, c.Stop())
	require.Error(t, c.Folder().ReplaceAdmins([]chain.Address{ann.Address(), ann.Address()}))
	require.NoError(t, c.Folder().ReplaceAdmins(admins))
	c.start()
	require.Equal(t, admins, c.statement().Admins)
	require.Greater(t, c.statement().Serial, serial)
	cases, err := c.Client.Cases(t.Context())
	require.NoError(t, err)
	require.Empty(t, cases[0].Approvers)
}

func TestCancellingOrReportingAnOrderRaisesTheSerialOnce(t *testing.T) {
	ann, bob := solana.NewKey(), solana.NewKey()
	c, refund := newCourt(t, ann, bob), &orders.Refund{Purchase: "p1", Amount: 1}
	waiting, approved := c.order(refund, ann).Order, c.order(refund, ann, bob).Order
	cancel, err := waiting.Sign(t.Context(), bob, orders.Cancel)
	require.NoError(t, err)
	for _, end := range []func() (orders.Case, error){
		func() (orders.Case, error) { return c.Client.Vote(t.Context(), waiting, cancel) },
		func() (orders.Case, error) { return c.Client.Report(t.Context(), approved.ID, "") },
	} {
		for _, rises := range []bool{true, false} {
			before := c.statement().Serial
			_, err := end()
			require.NoError(t, err)
			require.Equal(t, rises, c.statement().Serial > before)
		}
	}
}
