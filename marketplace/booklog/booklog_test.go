package booklog_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/proofs"
	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/dev/tamper"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A user is a wallet with a home of its own.
type user struct {
	*testmarket.Buyer
	t       *testing.T
	checker proofs.Checker
}

func newUser(t *testing.T, buyer *testmarket.Buyer) user {
	return user{buyer, t, proofs.Checker{Home: home.New(t.TempDir())}}
}

func toppedUp(t *testing.T, m *testmarket.Market) user {
	t.Helper()
	u := newUser(t, m.Buyer(2*usdc.Dollar))
	_, err := u.TopUp(t.Context(), usdc.Dollar)
	require.NoError(t, err)
	return u
}

func (u user) search() {
	u.t.Helper()
	_, _, err := u.Search(u.t.Context(), api.SearchRequest{Query: "stock"}, api.AnyPrice)
	require.NoError(u.t, err)
}

func (u user) check() proofs.Outcome {
	u.t.Helper()
	outcome, err := u.checker.Check(u.t.Context(), u.Client, proofs.Options{})
	require.NoError(u.t, err)
	return outcome
}

func (u user) verified() proofs.Outcome {
	u.t.Helper()
	outcome := u.check()
	require.Equal(u.t, proofs.Verified, outcome.Status, "%+v", outcome)
	return outcome
}

func (u user) failure() string {
	u.t.Helper()
	outcome := u.check()
	require.Equal(u.t, proofs.Failed, outcome.Status)
	require.FileExists(u.t, outcome.Evidence)
	return strings.Join(outcome.Failures, "\n")
}

func findings(m *testmarket.Market) string { return strings.Join(m.Audit().Findings, "\n") }

// scene is a sound market, in which the victim has just verified.
func scene(t *testing.T) (*testmarket.Market, user, tamper.Scene) {
	t.Helper()
	m := testmarket.New(t)
	victim := toppedUp(t, m)
	m.ExtendLog()
	old, err := tamper.Head(t.Context(), m.DB)
	require.NoError(t, err)
	victim.search()
	m.ExtendLog()
	victim.verified()
	m.RequireReconciled()
	return m, victim, tamper.Scene{DB: m.DB, Victim: victim.Address, Thief: m.Buyer(0).Address, OldHead: old}
}

func TestTheAuditAndTheVictimBothCatchEveryEditOfASuperuser(t *testing.T) {
	for _, edit := range tamper.Edits {
		t.Run(edit.Name, func(t *testing.T) {
			t.Parallel()
			m, victim, s := scene(t)
			require.NoError(t, edit.Make(t.Context(), s))
			inner, err := ledger.Verify(t.Context(), m.DB)
			require.NoError(t, err)
			require.Empty(t, inner, "the cover-up must fool the ledger's own checks")
			require.Contains(t, findings(m), edit.Finding)
			require.Contains(t, victim.failure(), edit.Failure)

			// The market's own job cannot make it good, whether or not the signer signs.
			_ = booklog.Extend(t.Context(), m.DB, m.Signer.Client)
			require.NotEmpty(t, findings(m))
			victim.failure()
		})
	}
}

func TestAWalletThatNeverVerifiedMissesAHiddenEntryByItsReceipt(t *testing.T) {
	t.Parallel()
	_, victim, s := scene(t)
	require.NoError(t, tamper.Edits[len(tamper.Edits)-1].Make(t.Context(), s))
	require.Contains(t, newUser(t, victim.Buyer).failure(), "the book lacks the payment of")
}

func TestAPurchaseThatIsForgedWithAllItsRecordsHasNoReceipt(t *testing.T) {
	t.Parallel()
	m, victim, s := scene(t)
	m.Earn(victim.Address, s.Thief, 30*usdc.Cent)
	m.ExtendLog()
	require.Equal(t, 30*usdc.Cent, victim.verified().Unreceipted)
}

func TestAWalletIsShownItsOwnSideAndNothingOfOthers(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	m.SetGas(200 * usdc.Dollar)
	seller, buyer := newUser(t, m.Buyer(0)), newUser(t, m.Buyer(usdc.Dollar))
	require.Zero(t, seller.verified().Entries, "a log with no head yet")
	listing := m.List(seller.Buyer, "Find stock in the shop")
	_, receipt, err := buyer.Install(t.Context(), listing.ID, listing.Price)
	require.NoError(t, err)
	var sale string
	require.NoError(t, m.DB.QueryRow(t.Context(), `SELECT id FROM sales`).Scan(&sale))
	held := proof.Amounts{"held": m.InBook(accounts.Held.Of(seller.Address))}
	requirePrivate := func() {
		page, err := api.Proofs(t.Context(), seller.Client, 0, 0)
		require.NoError(t, err)
		shown, err := json.Marshal(page)
		require.NoError(t, err)
		for _, secret := range []string{buyer.Address.String(), receipt.Transaction, sale} {
			require.NotContains(t, string(shown), secret)
		}
	}

	requirePrivate()
	require.Equal(t, held, seller.verified().PendingChanges)
	require.Equal(t, 1, buyer.verified().Receipts)
	m.ExtendLog()
	requirePrivate()
	outcome := seller.verified()
	require.Equal(t, held, outcome.Balances)
	require.Zero(t, outcome.Pending)
	require.EqualValues(t, 2, buyer.verified().Entries)

	_, err = api.Proofs(t.Context(), seller.Client, -1, 0)
	require.ErrorContains(t, err, "cannot be negative")
	beyond, err := api.Proofs(t.Context(), seller.Client, 1<<63-1, 1<<63-1)
	require.NoError(t, err)
	require.Empty(t, beyond.Leaves)
}

func TestALongBacklogIsLoggedInBatchesAndReadInPages(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	u := toppedUp(t, m)
	before := m.InBook(accounts.Balance.Of(u.Address))
	const searches = booklog.MaxPending + 50
	var entries []ledger.Entry
	for i := range searches {
		entries = append(entries, ledger.Entry{Key: fmt.Sprint("purchase:", i), Kind: "search", Postings: []ledger.Posting{
			{From: accounts.Balance.Of(u.Address), To: accounts.SearchRevenue, Amount: 1},
		}})
	}
	require.NoError(t, pgx.BeginFunc(t.Context(), m.DB, func(tx pgx.Tx) error { return ledger.Post(t.Context(), tx, entries...) }))
	behind := u.check()
	require.Equal(t, proofs.Stalled, behind.Status)
	require.Equal(t, booklog.MaxPending, behind.Pending)
	m.ExtendLog()
	outcome := u.verified()
	require.EqualValues(t, searches+2, outcome.New)
	require.Equal(t, proof.Amounts{proof.Balance: before - searches}, outcome.Balances)
	require.Zero(t, u.verified().New)
	m.RequireReconciled()
}

func TestNothingFailsWhilePurchasesAndSeveralReplicasRace(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	m.SetGas(200 * usdc.Dollar)
	users := []user{toppedUp(t, m), toppedUp(t, m)}
	var all sync.WaitGroup
	for _, u := range users {
		all.Go(func() {
			for range 25 {
				_, _, err := u.Search(t.Context(), api.SearchRequest{Query: "stock"}, api.AnyPrice)
				assert.NoError(t, err)
			}
		})
		all.Go(func() {
			for range 10 {
				// A replica that loses the race for the signer three times leaves the head to the winner.
				if err := booklog.Extend(t.Context(), m.DB, m.Signer.Client); !custody.Refused(err, proof.Forked) {
					assert.NoError(t, err)
				}
			}
		})
	}
	for range 5 {
		users[0].verified()
		m.RequireReconciled()
	}
	all.Wait()
	m.ExtendLog()
	for _, u := range users {
		outcome := u.verified()
		require.Equal(t, []int{27, 26, 0}, []int{int(outcome.Entries), outcome.Receipts, int(outcome.Unreceipted)})
	}
	m.RequireReconciled()
}

func TestAHeadThatWasSignedAndNeverStoredDoesNoHarm(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	u := toppedUp(t, m)
	m.ExtendLog()
	_, err := m.DB.Exec(t.Context(), `UPDATE log_head SET text = '', signature = '', size = 0`)
	require.NoError(t, err)
	require.Equal(t, 2, u.verified().Pending)
	m.RequireReconciled()
	u.search()
	m.ExtendLog()
	require.EqualValues(t, 3, u.verified().Entries)
}

func TestALogThatStandsStillIsReported(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	u := toppedUp(t, m)
	u.verified()
	u.checker.Home.Now = func() time.Time { return time.Now().Add(proof.MaxDelay + time.Minute) }
	require.Equal(t, proofs.Stalled, u.check().Status)

	_, err := m.DB.Exec(t.Context(), `SET LOCAL session_replication_role = replica;
		UPDATE ledger_entries SET booked_at = booked_at - interval '2 hours';
		UPDATE ledger_postings SET booked_at = booked_at - interval '2 hours'`, pgx.QueryExecModeSimpleProtocol)
	require.NoError(t, err)
	require.Contains(t, strings.Join(m.Audit().Warnings, "\n"), "the log stands still")
	m.ExtendLog()
	require.Empty(t, m.Audit().Warnings)
}

func TestARestoredBackupGoesOnOnlyByAnOrderThatEveryWalletSees(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	loser, bystander := toppedUp(t, m), toppedUp(t, m)
	m.ExtendLog()
	var restore string
	for _, table := range []string{"ledger_entries", "ledger_postings", "log_leaves", "log_head"} {
		_, err := m.DB.Exec(t.Context(), "CREATE TABLE backup_"+table+" AS TABLE "+table)
		require.NoError(t, err)
		restore += "; DELETE FROM " + table + "; INSERT INTO " + table + " OVERRIDING SYSTEM VALUE TABLE backup_" + table
	}
	loser.search()
	m.ExtendLog()
	loser.verified()
	bystander.verified()

	_, err := m.DB.Exec(t.Context(), "SET LOCAL session_replication_role = replica"+restore+tamper.CoverUp,
		pgx.QueryExecModeSimpleProtocol)
	require.NoError(t, err)
	require.ErrorContains(t, booklog.Extend(t.Context(), m.DB, m.Signer.Client), "restart-log to number 2")
	require.Contains(t, findings(m), "but the signer has signed")
	bystander.failure()

	restartLog(t, m)
	m.ExtendLog()
	m.RequireReconciled()
	require.Equal(t, 1, m.Audit().LogRestarts)
	require.NotEmpty(t, bystander.verified().Restarts[0].Reason)
	require.Contains(t, loser.failure(), "the restart of the log lost or changed")

	accepted, err := loser.checker.Check(t.Context(), loser.Client, proofs.Options{StartOver: true})
	require.NoError(t, err)
	require.Equal(t, proofs.Verified, accepted.Status)
	kept, err := os.ReadFile(accepted.Evidence)
	require.NoError(t, err)
	require.Contains(t, string(kept), `"sequence":3`, "the proof of the lost entry is kept")
	loser.verified()
}

func TestStartingOverKeepsThePinnedSigner(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	u := toppedUp(t, m)
	startOver := func(signer custody.Identity) proofs.Outcome {
		outcome, err := u.checker.Check(t.Context(), u.Client, proofs.Options{StartOver: true, Signer: signer})
		require.NoError(t, err)
		return outcome
	}
	// To this home, the market's signer is now a stranger.
	pinned := custody.Identity{1}
	require.Equal(t, proofs.Failed, startOver(pinned).Status)

	outcome := startOver(custody.Identity{})
	require.Equal(t, proofs.Failed, outcome.Status)
	require.Equal(t, pinned.String(), outcome.Signer)
	require.Equal(t, proofs.Verified, startOver(m.Signer.Identity()).Status)
	require.False(t, startOver(custody.Identity{}).Pinned)
}

func restartLog(t *testing.T, m *testmarket.Market) {
	t.Helper()
	first, second := m.Buyer(0), m.Buyer(0)
	require.NoError(t, m.Signer.ReplaceAdmins([]chain.Address{first.Address, second.Address}))
	order, err := orders.New(m.URL, m.Signer.Identity().String(), &orders.RestartLog{Epoch: 2}, "Restored a backup.",
		m.Now(), time.Hour)
	require.NoError(t, err)
	for _, admin := range []*testmarket.Buyer{first, second} {
		vote, err := order.Sign(t.Context(), admin.Key, orders.Approve)
		require.NoError(t, err)
		_, err = m.Signer.Client.Vote(t.Context(), order, vote)
		require.NoError(t, err)
	}
}
