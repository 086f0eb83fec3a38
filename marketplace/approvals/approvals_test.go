package approvals_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/approvals"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

var operator = testmarket.Operator

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

type market struct {
	*testmarket.Market
	t *testing.T
}

func newMarket(t *testing.T) market {
	t.Parallel()
	return market{testmarket.New(t), t}
}

// deposits puts amounts in suspense, and returns their transactions.
func (m market) deposits(amounts ...usdc.Amount) (transactions []chain.TxID) {
	for _, amount := range amounts {
		require.NoError(m.t, m.Cluster.Fund(m.t.Context(), m.Treasury, int64(amount)))
		m.Blocks(1)
	}
	m.Finalize()
	require.NoError(m.t, m.Reconciler.Reconcile(m.t.Context()))
	for _, stray := range must(m.Payouts.Strays(m.t.Context()))(m.t) {
		transactions = append(transactions, chain.TxID(stray.Transaction))
	}
	require.Len(m.t, transactions, len(amounts))
	return transactions
}

// earn gives the market revenue, and returns the action that takes an amount of it.
func (m market) earn(revenue usdc.Amount) func(name string, amount usdc.Amount) *orders.TakeRevenue {
	require.Nil(m.t, must(m.Approvals.Assign(m.t.Context(), m.deposits(revenue)[0], "Revenue", operator))(m.t))
	to := solana.NewKey().Address()
	return func(name string, amount usdc.Amount) *orders.TakeRevenue {
		return &orders.TakeRevenue{Network: m.Chain.ID(), Name: name, Amount: amount, To: to}
	}
}

func (m market) open(action orders.Action) string {
	return must(m.Approvals.Open(m.t.Context(), action, operator))(m.t).ID
}

func (m market) advanced(id string) api.Order {
	require.NoError(m.t, m.AdvanceOrders(m.t.Context()))
	return must(m.Approvals.Order(m.t.Context(), id))(m.t)
}

func (m market) findings() string { return strings.Join(m.Audit().Findings, "\n") }

func (m market) exec(sql string, args ...any) { must(m.DB.Exec(m.t.Context(), sql, args...))(m.t) }

func TestRevenueIsTakenOnlyWithTwoAdminsSignaturesAndOnlyOnce(t *testing.T) {
	m, ann, bob := newMarket(t), solana.NewKey(), solana.NewKey()
	m.Appoint(ann.Address(), bob.Address())
	take := m.earn(10 * usdc.Dollar)
	id, rival := m.open(take("may", 6*usdc.Dollar)), m.open(take("june", 6*usdc.Dollar))
	require.Equal(t, id, m.open(take("may", 6*usdc.Dollar)), "asking again finds the open order")

	require.Equal(t, orders.Waiting, m.Vote(id, ann, orders.Approve).State)
	m.Wait(24 * time.Hour)
	require.Equal(t, orders.Waiting, m.Vote(id, ann, orders.Approve).State)
	require.Zero(t, m.InBook(accounts.PayoutsInFlight))
	require.Contains(t, strings.Join(m.Audit().Warnings, "\n"), id)
	require.Equal(t, orders.Done, m.Vote(id, bob, orders.Approve).State)

	m.Vote(rival, ann, orders.Approve)
	failed := m.Vote(rival, bob, orders.Approve)
	require.Equal(t, orders.Failed, failed.State)
	require.Contains(t, failed.Note, "$4.00 of revenue left")
	require.Equal(t, orders.Done, m.advanced(id).State)
	require.Equal(t, 6*usdc.Dollar, m.InBook(accounts.PayoutsInFlight))
	m.RequireReconciled()
}

// A deafSigner loses every report, as if the worker died before it sent one.
type deafSigner struct{ approvals.Signer }

func (deafSigner) Report(context.Context, string, string) (orders.Case, error) {
	return orders.Case{}, errors.New("cut off")
}

func TestAnOrderWhoseWorkerDiedEndsAsDone(t *testing.T) {
	m, ann := newMarket(t), solana.NewKey()
	m.Appoint(ann.Address())
	id := m.open(m.earn(10*usdc.Dollar)("may", usdc.Dollar))
	require.NotNil(t, m.Vote(id, ann, orders.Approve).ReadyAt)
	m.Wait(signerd.LocalDelay)
	dying := approvals.Worker{Orders: m.Approvals, Signer: deafSigner{m.Signer.Client}, Refresh: m.Statements.Refresh}
	require.ErrorContains(t, dying.Advance(t.Context()), "cut off")
	require.Equal(t, orders.Done, m.advanced(id).State)
	require.Equal(t, usdc.Dollar, m.InBook(accounts.PayoutsInFlight))
	m.RequireReconciled()
}

func TestAnOrderCanBeCancelledOrLeftToExpire(t *testing.T) {
	m, ann := newMarket(t), solana.NewKey()
	m.Appoint(ann.Address())
	take := m.earn(10 * usdc.Dollar)
	cancelled, unsigned := m.open(take("may", usdc.Dollar)), m.open(take("june", usdc.Dollar))
	m.Vote(cancelled, ann, orders.Approve)
	m.Wait(signerd.LocalDelay)
	require.Equal(t, orders.Cancelled, m.Vote(cancelled, ann, orders.Cancel).State, "a cancellation is heard before the judging")
	m.Wait(orders.Lifetime)
	require.Equal(t, orders.Expired, m.advanced(unsigned).State)
	require.Zero(t, m.InBook(accounts.PayoutsInFlight))
}

func TestWritingToTheTablesApprovesNothingAndTheAuditSaysSo(t *testing.T) {
	m, ann, bob, intruder := newMarket(t), solana.NewKey(), solana.NewKey(), solana.NewKey()
	m.Appoint(ann.Address(), bob.Address())
	take := m.earn(10 * usdc.Dollar)
	id := m.open(take("may", usdc.Dollar))
	m.Vote(id, ann, orders.Approve)

	m.exec(`INSERT INTO admins VALUES ($1, now())`, intruder.Address().String())
	require.Equal(t, fault.Forbidden, fault.KindOf(m.Approvals.RequireAdmin(t.Context(), intruder.Address())))
	require.Contains(t, m.Vote(id, intruder, orders.Approve).Note, "is not an admin")
	require.Contains(t, m.findings(), intruder.Address().String())
	require.Nil(t, must(m.Approvals.Revoke(t.Context(), intruder.Address(), operator))(t))
	m.RequireReconciled()

	unsigned := m.open(take("june", usdc.Dollar))
	m.exec(`UPDATE orders SET state = 'approved'`)
	require.Equal(t, orders.Waiting, m.advanced(id).State)
	require.Zero(t, m.InBook(accounts.PayoutsInFlight))
	require.Contains(t, m.findings(), "order "+unsigned+" is marked approved")

	must(m.Payouts.TakeRevenue(t.Context(), "may", intruder.Address(), usdc.Dollar, operator))(t)
	require.Contains(t, m.findings(), "entry payout:revenue-may takes revenue of $1.00 with no approved order")
}

func TestSplittingALargeAssignmentGainsNothing(t *testing.T) {
	m, owner := newMarket(t), solana.NewKey().Address()
	deposits := m.deposits(40*usdc.Dollar, 41*usdc.Dollar, 42*usdc.Dollar, 43*usdc.Dollar, 44*usdc.Dollar, 70*usdc.Dollar)
	opened := make([]*api.Order, 3)
	var group sync.WaitGroup
	for i := range opened {
		group.Go(func() {
			var err error
			opened[i], err = m.Approvals.Assign(t.Context(), deposits[i], owner.String(), operator)
			assert.NoError(t, err)
		})
	}
	group.Wait()
	waiting := must(m.Approvals.List(t.Context(), ""))(t).Orders
	require.Len(t, waiting, 1)
	require.Equal(t, orders.Done, m.Approve(waiting[0].ID).State)
	require.Equal(t, 123*usdc.Dollar, m.InBook(accounts.Balance.Of(owner)))

	m.Wait(approvals.Day)
	require.Nil(t, must(m.Approvals.Assign(t.Context(), deposits[3], owner.String(), operator))(t))
	m.Order(&orders.SetLimit{Network: m.Chain.ID(), Limit: orders.Large, Amount: 0})
	require.NotNil(t, must(m.Approvals.Assign(t.Context(), deposits[4], owner.String(), operator))(t))
	m.RequireReconciled()

	require.NoError(t, m.Payouts.AssignDeposit(t.Context(), deposits[5].String(), accounts.Balance.Of(owner), operator))
	require.Contains(t, m.findings(), "assigns $70.00 with no approved order, which makes $113.00 in a day")
}

func TestALargeRefundWaitsForItsOrder(t *testing.T) {
	m := newMarket(t)
	buyer := m.Buyer(usdc.Dollar)
	var purchases []string
	for range 2 {
		_, _, err := buyer.Search(t.Context(), api.SearchRequest{Query: "anchors"}, api.AnyPrice)
		require.NoError(t, err)
		purchases = append(purchases, must(m.Sales.Receipts(t.Context(), buyer.Address, "", 1))(t)[0].ID)
	}
	fee := must(m.Sales.RefundOf(t.Context(), purchases[0]))(t)
	m.Order(&orders.SetLimit{Network: m.Chain.ID(), Limit: orders.Large, Amount: fee})
	require.Nil(t, must(m.Approvals.Refund(t.Context(), purchases[0], operator))(t))
	order := must(m.Approvals.Refund(t.Context(), purchases[1], operator))(t)
	require.Equal(t, fee, m.InBook(accounts.Balance.Of(buyer.Address)))
	require.Equal(t, orders.Done, m.Approve(order.ID).State)
	require.Equal(t, 2*fee, m.InBook(accounts.Balance.Of(buyer.Address)))
	m.RequireReconciled()
}

func TestTheFirstAdminIsGrantedAtOnceAndTheSecondWaits(t *testing.T) {
	m, ann, bob := newMarket(t), solana.NewKey(), solana.NewKey()
	ctx := t.Context()
	require.Nil(t, must(m.Approvals.Grant(ctx, ann.Address(), operator))(t))
	order := must(m.Approvals.Grant(ctx, bob.Address(), operator))(t)
	require.Equal(t, orders.Waiting, m.Vote(order.ID, ann, orders.Approve).State)
	require.Equal(t, []chain.Address{ann.Address()}, must(m.Admins.Wallets(ctx))(t))
	m.Wait(signerd.LocalDelay)
	require.Equal(t, orders.Done, m.advanced(order.ID).State)
	require.ElementsMatch(t, []chain.Address{ann.Address(), bob.Address()}, must(m.Admins.Wallets(ctx))(t))

	order = must(m.Approvals.Revoke(ctx, ann.Address(), operator))(t)
	m.Vote(order.ID, ann, orders.Approve)
	m.Vote(order.ID, bob, orders.Approve)
	require.Equal(t, []chain.Address{bob.Address()}, must(m.Admins.Wallets(ctx))(t))
	_, err := m.Approvals.Revoke(ctx, bob.Address(), operator)
	require.ErrorContains(t, err, "the last admin")
	m.RequireReconciled()
}

func TestAnOrderThatCouldNotBeCarriedOutIsRefusedAtOnce(t *testing.T) {
	m := newMarket(t)
	m.earn(usdc.Dollar)
	wallet, deposit := solana.NewKey().Address().String(), m.deposits(usdc.Dollar)[0].String()
	for want, typed := range map[string][]string{
		"is no action":            {"take-everything"},
		"takes NAME AMOUNT TO":    {"take-revenue", "may"},
		"of revenue left":         {"take-revenue", "may", "2", wallet},
		"is no name for a payout": {"take-revenue", "may 1st", "1", wallet},
		"in parts":                {"take-revenue", "may", "9000000", wallet},
		"cannot pay itself":       {"take-revenue", "may", "1", m.Treasury.String()},
		"is not an amount":        {"set-limit", "day", "-1"},
		"is none of":              {"set-limit", "week", "1"},
		"there is no purchase":    {"refund", "none", "1"},
		"is of $1.00, not $0.50":  {"assign", deposit, "0.5", wallet},
		"no loss is waiting":      {"write-off", deposit, "1"},
	} {
		_, err := m.Approvals.Propose(t.Context(), typed[0], typed[1:], operator)
		require.ErrorContains(t, err, want)
		require.NotEmpty(t, fault.KindOf(err), want)
	}
	_, err := m.Buyer(0).AsAdmin().Orders(t.Context(), "")
	require.ErrorContains(t, err, "not an admin")
}

func TestOneOfThreeAdminsCannotCancelItsRemovalBeforeAnybodySigns(t *testing.T) {
	m, ann, bob, cy := newMarket(t), solana.NewKey(), solana.NewKey(), solana.NewKey()
	m.Appoint(ann.Address(), bob.Address(), cy.Address())
	id := m.open(&orders.RevokeAdmin{Wallet: ann.Address()})
	refused := m.Vote(id, ann, orders.Cancel)
	require.Equal(t, orders.Waiting, refused.State)
	require.Contains(t, refused.Note, "its own removal")
	m.Vote(id, bob, orders.Approve)
	require.Equal(t, orders.Done, m.Vote(id, cy, orders.Approve).State)
}

func TestRestoringTheSignerRevivesNoCancelledOrder(t *testing.T) {
	m, ann := newMarket(t), solana.NewKey()
	m.Appoint(ann.Address())
	id := m.open(&orders.GrantAdmin{Wallet: solana.NewKey().Address()})
	m.Vote(id, ann, orders.Approve)
	backup := t.TempDir()
	require.NoError(t, os.Remove(backup))
	require.NoError(t, exec.CommandContext(t.Context(), "cp", "-a", string(m.Signer.Folder()), backup).Run())
	require.Equal(t, orders.Cancelled, m.Vote(id, ann, orders.Cancel).State)

	m.Wait(signerd.LocalDelay)
	restored := must(signerd.StartLocal(t.Context(), signerd.LocalConfig{
		Folder: signerd.Folder(backup), Network: m.Chain, Market: must(m.Statements.Current(t.Context()))(t).Market,
		Now: m.Approvals.Now, Logger: slog.New(slog.DiscardHandler),
	}))(t)
	t.Cleanup(func() { require.NoError(t, restored.Stop()) })
	store := &statement.Store{DB: m.DB, Identity: restored.Identity(), Signer: restored.Client}
	require.NoError(t, approvals.Worker{Orders: m.Approvals, Signer: restored.Client, Refresh: store.Refresh}.Advance(t.Context()))
	require.Equal(t, orders.Cancelled, must(m.Approvals.Order(t.Context(), id))(t).State)
	require.Len(t, must(restored.State())(t).Statement.Admins, 1)
}
