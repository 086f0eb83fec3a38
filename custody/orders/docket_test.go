package orders_test

import (
	"crypto/ed25519"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const delay = 48 * time.Hour

var identity = ed25519.PrivateKey(newKey(9))

// A signer is the least that a docket needs. It stores the docket as JSON between any two steps, as the real one does.
type signer struct {
	t      *testing.T
	stored []byte
	admins []chain.Address
	limit  usdc.Amount
	now    time.Time
}

func newSigner(t *testing.T, admins ...key) *signer {
	s := &signer{t: t, stored: []byte("{}"), limit: 100 * usdc.Dollar, now: start}
	for _, admin := range admins {
		s.admins = append(s.admins, admin.Address())
	}
	return s
}

func (*signer) Identity() string                                 { return "signer-1" }
func (*signer) Market() string                                   { return "https://market.example" }
func (*signer) Seal(message []byte) []byte                       { return ed25519.Sign(identity, message) }
func (*signer) Delay() time.Duration                             { return delay }
func (s *signer) Admins() []chain.Address                        { return s.admins }
func (s *signer) Limit(string, orders.Limit) (usdc.Amount, bool) { return s.limit, true }

func (s *signer) Apply(order orders.Order) error {
	if set, ok := order.Action.(*orders.SetLimit); ok {
		s.limit = set.Amount
	}
	admins, err := orders.AdminsAfter(s.admins, order.Action)
	if err == nil {
		s.admins = admins
	}
	return err
}

func (s *signer) update(change func(*orders.Docket) error) (err error) {
	var docket orders.Docket
	require.NoError(s.t, json.Unmarshal(s.stored, &docket))
	if err := change(&docket); err != nil {
		return err
	}
	require.NoError(s.t, docket.Judge(s, s.now))
	s.stored, err = json.Marshal(docket)
	return err
}

func (s *signer) vote(order orders.Order, admin key, choice orders.Choice) error {
	vote, err := order.Sign(s.t.Context(), admin, choice)
	require.NoError(s.t, err)
	ballot, err := order.Check(s.t.Context(), verifier{}, vote)
	require.NoError(s.t, err)
	return s.update(func(d *orders.Docket) error { return d.Cast(s, ballot, s.now) })
}

func (s *signer) order(action orders.Action, approvers ...key) orders.Order {
	order := newOrder(s.t, action)
	for _, admin := range approvers {
		require.NoError(s.t, s.vote(order, admin, orders.Approve))
	}
	return order
}

func (s *signer) after(wait time.Duration, order orders.Order) (found orders.Case) {
	s.now = s.now.Add(wait)
	require.NoError(s.t, s.update(func(*orders.Docket) error { return nil }))
	require.NoError(s.t, s.update(func(d *orders.Docket) error {
		if c, ok := d.Case(order.ID); ok {
			found = *c
		}
		return nil
	}))
	return found
}

func TestTwoAdminsApproveAndOneOfTwoNeverDoes(t *testing.T) {
	s := newSigner(t, ann, bob)
	alone, both := s.order(revenue(), ann, ann), s.order(revenue(), ann, bob)
	require.ErrorContains(t, s.vote(alone, eve, orders.Approve), "not an admin")
	verdict := s.after(0, both).Verdict
	require.True(t, ed25519.Verify(ed25519.PublicKey(identity[32:]), verdict.Message(both), verdict.Signature))
	require.NotEqual(t, verdict.Message(both), verdict.Message(alone))
	require.Equal(t, orders.Waiting, s.after(2*delay, alone).State)
	s.now = alone.Expires
	require.NoError(t, s.vote(alone, bob, orders.Approve))
	require.Equal(t, orders.Expired, s.after(0, alone).State)
}

func TestASignatureIsForOneChoiceAboutOneOrder(t *testing.T) {
	order := newOrder(t, revenue())
	vote, err := order.Sign(t.Context(), ann, orders.Cancel)
	require.NoError(t, err)
	_, err = newOrder(t, revenue()).Check(t.Context(), verifier{}, vote)
	require.ErrorContains(t, err, "signature")
	vote.Choice = orders.Approve
	_, err = order.Check(t.Context(), verifier{}, vote)
	require.ErrorContains(t, err, "signature")

	s := newSigner(t, ann, bob)
	order.Signer = "signer-2"
	require.ErrorContains(t, s.vote(order, bob, orders.Approve), "is for the signer signer-2")
}

func TestTheOnlyAdminWaitsFromTheSignatureEvenToGrantASecondWallet(t *testing.T) {
	s := newSigner(t, ann)
	s.now = s.now.Add(delay)
	grant := s.order(&orders.GrantAdmin{Wallet: bob.Address()}, ann)
	require.ErrorContains(t, s.vote(grant, bob, orders.Approve), "not an admin")
	require.Equal(t, orders.Waiting, s.after(delay-time.Second, grant).State)
	require.Equal(t, orders.Done, s.after(time.Second, grant).State)
	require.Len(t, s.admins, 2)
}

func TestAnAdminWhoIsLeftAloneWaitsFromThen(t *testing.T) {
	s := newSigner(t, ann, bob)
	old, bobs := s.order(revenue(), ann), s.order(revenue(), bob)
	s.after(delay, old)
	s.order(&orders.RevokeAdmin{Wallet: bob.Address()}, ann, bob)
	require.NoError(t, s.vote(bobs, ann, orders.Approve))
	require.Equal(t, orders.Waiting, s.after(delay-time.Second, old).State)
	require.Equal(t, orders.Waiting, s.after(0, bobs).State, "a former admin's approval does not count")
	require.Equal(t, orders.Approved, s.after(time.Second, old).State)

	last := s.order(&orders.RevokeAdmin{Wallet: ann.Address()}, ann)
	require.Contains(t, s.after(delay, last).Note, "the last admin")
	require.Len(t, s.admins, 1)
}

func TestACancelledOrderStaysCancelled(t *testing.T) {
	s := newSigner(t, ann, bob, cy)
	signed, unseen := s.order(revenue(), ann), newOrder(t, revenue())
	for _, order := range []orders.Order{signed, unseen} {
		require.NoError(t, s.vote(order, cy, orders.Cancel))
		require.ErrorContains(t, s.vote(order, bob, orders.Approve), "cancelled")
	}
	require.Zero(t, s.after(30*24*time.Hour, signed))
	require.ErrorContains(t, s.vote(signed, ann, orders.Approve), "expired")
}

func TestOneAdminLowersALimitButCannotRaiseItOrReplayIt(t *testing.T) {
	s := newSigner(t, ann, bob)
	set := func(amount usdc.Amount) orders.Action {
		return &orders.SetLimit{Network: network, Limit: orders.PerDay, Amount: amount}
	}
	raise := s.order(set(200*usdc.Dollar), ann, bob)
	lower := s.order(set(0), ann)
	require.Equal(t, 200*usdc.Dollar, s.after(0, lower).Verdict.Replaced)
	s.order(set(1), ann)
	require.NoError(t, s.vote(raise, ann, orders.Approve))
	require.NoError(t, s.vote(raise, bob, orders.Approve))
	require.Zero(t, s.limit)
}

func TestTheFirstReportOfAnApprovedOrderStands(t *testing.T) {
	s := newSigner(t, ann, bob)
	waiting, approved := s.order(revenue(), ann), s.order(revenue(), ann, bob)
	require.Error(t, s.update(func(d *orders.Docket) error { return d.Report(waiting.ID, "") }))
	for _, failure := range []string{"", "too late"} {
		require.NoError(t, s.update(func(d *orders.Docket) error { return d.Report(approved.ID, failure) }))
	}
	require.Equal(t, orders.Done, s.after(0, approved).State)
}

func TestARestoredSignerApprovesNoOrderThatItMayHaveForgotten(t *testing.T) {
	s := newSigner(t, ann, bob)
	waiting := s.order(revenue(), ann)
	backup := s.stored
	forgotten := s.order(revenue(), ann, bob)
	s.stored = backup
	require.NoError(t, s.update(func(d *orders.Docket) error {
		d.Restored(s.now)
		return nil
	}))
	require.ErrorContains(t, s.vote(waiting, bob, orders.Approve), "cancelled")
	require.ErrorContains(t, s.vote(forgotten, ann, orders.Approve), "restored from a backup")
	fresh, err := orders.New("https://market.example", "signer-1", revenue(), "Again.", start.Add(time.Second), time.Hour)
	require.NoError(t, err)
	require.NoError(t, s.vote(fresh, ann, orders.Approve))
}

func TestASignerTakesOnlyItsOwnMarketsOrders(t *testing.T) {
	s, order := newSigner(t, ann, bob), newOrder(t, revenue())
	order.Market = "https://staging.example"
	require.ErrorContains(t, s.vote(order, ann, orders.Approve), "is for the market at https://staging.example")
	order.Market = "https://Market.example/"
	require.NoError(t, s.vote(order, ann, orders.Approve))
}

func TestOneOfThreeAdminsCannotCancelItsOwnRemoval(t *testing.T) {
	s, revoke := newSigner(t, ann, bob, cy), &orders.RevokeAdmin{Wallet: ann.Address()}
	require.NoError(t, s.vote(s.order(revoke, bob), cy, orders.Cancel), "another admin can")
	removal := newOrder(t, revoke)
	for _, admin := range []key{bob, cy} {
		require.ErrorContains(t, s.vote(removal, ann, orders.Cancel), "its own removal")
		require.NoError(t, s.vote(removal, admin, orders.Approve))
	}
	require.Equal(t, []chain.Address{bob.Address(), cy.Address()}, s.admins)
	require.NoError(t, s.vote(s.order(&orders.RevokeAdmin{Wallet: bob.Address()}, cy), bob, orders.Cancel), "one of two can")
}

func TestSignaturesCannotBeKeptForLater(t *testing.T) {
	s := newSigner(t, ann, bob)
	dated := func(issued time.Time, lifetime time.Duration) orders.Order {
		order, err := orders.New("https://market.example", "signer-1", revenue(), "Later.", issued, lifetime)
		require.NoError(t, err)
		return order
	}
	require.NoError(t, s.vote(dated(start.Add(time.Minute), orders.Lifetime+delay), ann, orders.Approve))
	require.ErrorContains(t, s.vote(dated(start.Add(time.Hour), time.Hour), ann, orders.Approve), "in the future")
	require.ErrorContains(t, s.vote(dated(start, orders.Lifetime+delay+time.Second), ann, orders.Approve), "must expire within")
	kept := dated(start, 365*24*time.Hour)
	s.now = kept.Expires.Add(-time.Hour)
	require.ErrorContains(t, s.vote(kept, ann, orders.Approve), "must expire within")
}
