package proof_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

var start = time.Date(2027, 1, 2, 3, 4, 5, 6000, time.UTC)

// A market is a log in memory whose operator holds the signer's key, and so can sign any lie.
type market struct {
	t        *testing.T
	key      custody.IdentityKey
	now      time.Time
	hashes   []tlog.Hash
	size     int64
	own      []proof.ProvenLeaf
	last     proof.WalletLeaf
	pending  []proof.Side
	restarts []proof.Restart
}

func newMarket(t *testing.T) *market {
	key := custody.IdentityKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	return &market{t: t, key: key, now: start, last: proof.WalletLeaf{Wallet: "me"}}
}

func (m *market) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, index := range indexes {
		hashes = append(hashes, m.hashes[index])
	}
	return hashes, nil
}

func (m *market) append(text string) {
	hashes, err := tlog.StoredHashes(m.size, []byte(text), m)
	require.NoError(m.t, err)
	m.hashes, m.size = append(m.hashes, hashes...), m.size+1
}

func (m *market) log(sides ...proof.Side) *market {
	for _, side := range sides {
		m.append(rand.Text())
		m.last = m.last.Next(side, rand.Text())
		m.own = append(m.own, proof.ProvenLeaf{Index: m.size, Text: m.last.Text()})
		m.append(m.last.Text())
	}
	return m
}

// page has at most two leaves.
func (m *market) page(after, size int64) proof.WalletPage {
	root, err := tlog.TreeHash(m.size, m)
	require.NoError(m.t, err)
	page := proof.WalletPage{Logged: int64(len(m.own)), Pending: m.pending, Balances: m.last.Balances}
	page.Head, err = proof.Head{Size: m.size, Root: root, SignedAt: m.now, Restarts: m.restarts}.Sign(m.key)
	require.NoError(m.t, err)
	growth, _ := tlog.ProveTree(m.size, size, m)
	page.Growth = proof.PathOf(growth)
	for _, leaf := range m.own[min(after, page.Logged):min(after+2, page.Logged)] {
		path, err := tlog.ProveRecord(m.size, leaf.Index, m)
		require.NoError(m.t, err)
		leaf.Path = proof.PathOf(path)
		page.Leaves = append(page.Leaves, leaf)
	}
	for _, side := range m.pending {
		page.Balances = page.Balances.Plus(side.Changes)
	}
	return page
}

// A wallet keeps its memory as JSON, as a real one does.
type wallet struct {
	memory   []byte
	receipts []proof.Receipt
	// ahead is how far its clock is past the market's.
	ahead time.Duration
}

func (w *wallet) verify(m *market, lies ...func(*proof.WalletPage)) (proof.Report, error) {
	var memory proof.Memory
	if w.memory != nil {
		require.NoError(m.t, json.Unmarshal(w.memory, &memory))
	}
	v, err := proof.NewVerifier(m.key.Identity(), "me", memory)
	require.NoError(m.t, err)
	var page proof.WalletPage
	for last := false; !last; {
		page = m.page(v.Next())
		for _, lie := range lies {
			lie(&page)
		}
		if last, err = v.Read(page); err != nil {
			return proof.Report{}, err
		}
	}
	report, memory, err := v.Finish(page, w.receipts, m.now.Add(w.ahead))
	if err == nil {
		w.memory, err = json.Marshal(memory)
	}
	return report, err
}

func (w *wallet) mustVerify(m *market, lies ...func(*proof.WalletPage)) proof.Report {
	m.t.Helper()
	report, err := w.verify(m, lies...)
	require.NoError(m.t, err)
	return report
}

func topUp(amount usdc.Amount) proof.Side {
	return proof.Side{Kind: "top-up", BookedAt: start, Changes: proof.Amounts{proof.Balance: amount}}
}

func search(price usdc.Amount) proof.Side {
	return proof.Side{Kind: "search", BookedAt: start, Changes: proof.Amounts{proof.Balance: -price}, Spent: price}
}

//nolint:testifylint // The bytes matter, and not only the JSON.
func TestTheBytesOfALeafNeverChange(t *testing.T) {
	side := search(5)
	side.Transaction, side.Paid = "TX", 7
	leaf := proof.WalletLeaf{Wallet: "me", Sequence: 1, Balances: proof.Amounts{"held": 1, "balance": 9}}.Next(side, "SALT")
	require.Equal(t, `{"salt":"SALT","wallet":"me","sequence":2,"kind":"search","booked_at":"2027-01-02T03:04:05.000006Z",`+
		`"changes":{"balance":-5},"spent":5,"transaction":"TX","paid":7,"balances":{"balance":4,"held":1}}`, leaf.Text())
	whole := proof.EntryLeaf{Salt: "SALT", Key: "k", Kind: "search", BookedAt: start, Postings: []string{"a b 5"}}
	require.Equal(t, `{"salt":"SALT","key":"k","kind":"search","booked_at":"2027-01-02T03:04:05.000006Z",`+
		`"postings":["a b 5"]}`, whole.Text())
}

func TestALaterCheckReadsOnlyWhatIsNew(t *testing.T) {
	m, w := newMarket(t).log(topUp(100), search(1), search(2), search(3), search(4)), &wallet{}
	require.EqualValues(t, 5, w.mustVerify(m).New)
	require.Zero(t, w.mustVerify(m).New)
	report := w.mustVerify(m.log(search(90)))
	require.Equal(t, []int64{6, 1}, []int64{report.Entries, report.New})
	require.Empty(t, report.Balances)
	require.Empty(t, report.Disputes)
}

func TestEveryLieInAPageFails(t *testing.T) {
	for want, lie := range map[string]func(*proof.WalletPage){
		"is not signed by":            func(p *proof.WalletPage) { p.Head.Text += " " },
		"had 2 leaves, and now has 0": func(p *proof.WalletPage) { p.Head = proof.SignedHead{} },
		"first 2 leaves are not":      func(p *proof.WalletPage) { p.Growth = slices.Repeat(p.Growth[:1], len(p.Growth)) },
		"is not in the signed log":    func(p *proof.WalletPage) { p.Leaves[0].Text += " " },
		"entry 2 of this wallet is":   func(p *proof.WalletPage) { p.Leaves = p.Leaves[1:] },
		"does not show entry 2":       func(p *proof.WalletPage) { p.Leaves = nil },
		"now admits to 0":             func(p *proof.WalletPage) { p.Leaves, p.Logged = nil, 0 },
		"is given as $0.000096":       func(p *proof.WalletPage) { p.Balances = proof.Amounts{proof.Balance: 96} },
		`"stakes" is given as`:        func(p *proof.WalletPage) { p.Balances = p.Balances.Plus(proof.Amounts{"stakes": 1}) },
	} {
		m, w := newMarket(t).log(topUp(100)), &wallet{}
		w.mustVerify(m)
		_, err := w.verify(m.log(search(1), search(2)), lie)
		require.ErrorContains(t, err, want)
		w.mustVerify(m)
	}
}

func TestASignedLieStillFails(t *testing.T) {
	m := newMarket(t).log(topUp(100))
	m.last.Balances = proof.Amounts{proof.Balance: 50}
	_, err := (&wallet{}).verify(m.log(search(1)))
	require.ErrorContains(t, err, "entry 2 of this wallet does not add up")

	m = newMarket(t)
	m.last.Wallet = "another"
	_, err = (&wallet{}).verify(m.log(topUp(100)))
	require.ErrorContains(t, err, "no entry of this wallet")

	w := &wallet{}
	w.mustVerify(newMarket(t).log(topUp(100)))
	_, err = w.verify(newMarket(t).log(topUp(100), search(1)))
	require.ErrorContains(t, err, "not those that were signed before")
}

func TestAPendingEntryMustBeLoggedInTime(t *testing.T) {
	m, w := newMarket(t).log(topUp(100)), &wallet{}
	future := search(1)
	future.BookedAt = start.Add(1000 * time.Hour)
	m.pending = []proof.Side{future}
	report := w.mustVerify(m)
	require.Equal(t, 1, report.Pending)
	require.Empty(t, report.Stalled)

	m.now = m.now.Add(proof.MaxDelay + time.Second)
	require.Contains(t, w.mustVerify(m).Stalled, "is not in it yet")

	m.pending = nil
	forgetful := *w
	require.Contains(t, forgetful.mustVerify(m).Disputes[0], "has vanished")
	report = w.mustVerify(m.log(future))
	require.Empty(t, report.Disputes)
	require.Empty(t, report.Stalled)

	w.ahead = proof.MaxDelay + time.Second
	require.Contains(t, w.mustVerify(m).Stalled, "its newest head was signed on")
}

func cutShort(p *proof.WalletPage) {
	p.Pending, p.MorePending = slices.Repeat([]proof.Side{topUp(1)}, proof.MaxPending), true
}

func TestAListThatIsCutShortNeverPasses(t *testing.T) {
	m := newMarket(t).log(topUp(100))
	_, err := (&wallet{}).verify(m, func(p *proof.WalletPage) { p.MorePending, p.Balances = true, nil })
	require.ErrorContains(t, err, "withholds others")
	require.Contains(t, (&wallet{}).mustVerify(m, cutShort).Stalled, "too many to check its balances")
}

func TestReceiptsAreLookedForInTheLogAndAmongPendingEntries(t *testing.T) {
	paid := proof.Side{Kind: "payment", BookedAt: start, Changes: proof.Amounts{proof.Balance: 100}, Transaction: "TX", Paid: 102}
	m := newMarket(t).log(paid, search(1), search(7))
	m.pending = []proof.Side{search(1)}
	w := &wallet{receipts: []proof.Receipt{
		{ID: "A", At: start, Amount: 102, Transaction: "TX"}, {ID: "B", At: start, Amount: 1}, {ID: "C", At: start, Amount: 1},
	}}
	for range 2 {
		report := w.mustVerify(m)
		require.Empty(t, report.Disputes)
		require.Equal(t, 3, report.Receipts)
		require.EqualValues(t, 7, report.Unreceipted)
	}

	w.receipts = append(w.receipts,
		proof.Receipt{ID: "D", At: start, Amount: 1}, proof.Receipt{ID: "E", At: start, Amount: 5, Transaction: "OTHER"})
	patient := *w
	require.Empty(t, patient.mustVerify(m, cutShort).Disputes, "they may be among the entries that were not listed")
	disputes := w.mustVerify(m).Disputes
	require.Len(t, disputes, 2)
	require.Contains(t, disputes[1], "the receipt E")
	require.Empty(t, w.mustVerify(m).Disputes, "keeping the memory accepts the loss")
}

func TestOnlyAPurchaseOrAPayoutMayTakeFromAWallet(t *testing.T) {
	for kind, disputes := range map[string]int{"payout-request": 0, "stray-loss": 1, "refund": 1, "search": 1} {
		taking := proof.Side{Kind: kind, BookedAt: start, Changes: proof.Amounts{proof.Earnings: -5}}
		m := newMarket(t).log(topUp(100), taking)
		require.Len(t, (&wallet{}).mustVerify(m).Disputes, disputes, kind)
	}
}

func TestARestartIsDisputedOnlyByAWalletThatLostSomething(t *testing.T) {
	m, w := newMarket(t).log(topUp(100), search(1), search(2)), &wallet{}
	w.mustVerify(m)
	restored := func(sides ...proof.Side) *market {
		m := newMarket(t).log(sides...)
		m.restarts = []proof.Restart{{At: start, Reason: "A backup.", Size: 6}}
		return m
	}
	loser, cheated := *w, *w
	report := w.mustVerify(restored(topUp(100), search(1), search(2), search(3)))
	require.Empty(t, report.Disputes)
	require.Len(t, report.Restarts, 1)
	require.Contains(t, loser.mustVerify(restored(topUp(100), search(1))).Disputes[0], "lost or changed some of the 3 entries")
	require.Len(t, cheated.mustVerify(restored(topUp(100), search(2), search(1))).Disputes, 1)

	_, err := w.verify(m)
	require.ErrorContains(t, err, "older than the one that the market showed before")
}

func entry(kind string, changes proof.Amounts) proof.Side {
	return proof.Side{Kind: kind, BookedAt: start, Changes: changes}
}

func TestOnlyNamedKindsMayLowerTheOtherAccounts(t *testing.T) {
	mayTake := map[string]string{
		"refund": "held", "slash": "stakes", "bounty-payment": "escrow:bounties", "install": "escrow:payments",
		"release": "", "unstake": "", "top-up": "", "stake": "", "payout-request": "", "gift": "",
	}
	for kind, allowed := range mayTake {
		for _, account := range []string{"held", "stakes", "escrow:bounties", "escrow:payments"} {
			m := newMarket(t).log(entry("deposit", proof.Amounts{account: 9}), entry(kind, proof.Amounts{account: -5}))
			report := (&wallet{}).mustVerify(m)
			if account == allowed {
				require.Empty(t, report.Disputes, kind)
				require.Equal(t, proof.Amounts{kind: 5}, report.Taken)
			} else {
				require.Len(t, report.Disputes, 1, "%s from %s", kind, account)
			}
		}
	}
	report := (&wallet{}).mustVerify(newMarket(t).log(
		entry("install", proof.Amounts{"held": 5}), entry("release", proof.Amounts{"held": -5, proof.Earnings: 5})))
	require.Empty(t, report.Disputes)
	require.Empty(t, report.Taken)
}

func TestPayoutsAreAddedUpAcrossChecks(t *testing.T) {
	payout := entry("payout-request", proof.Amounts{proof.Balance: -30})
	m, w := newMarket(t).log(topUp(100), payout), &wallet{}
	require.EqualValues(t, 30, w.mustVerify(m).PaidOut)
	m.log(payout, entry("payout-return", proof.Amounts{proof.Balance: 30})).pending = []proof.Side{payout}
	for range 2 {
		require.EqualValues(t, 60, w.mustVerify(m).PaidOut)
	}
}

func TestATopUpsReceiptNeedsItsCredit(t *testing.T) {
	paid := func(transaction string) proof.Side {
		side := entry("payment", proof.Amounts{"escrow:payments": 100})
		side.Transaction, side.Paid = transaction, 102
		return side
	}
	receipt := func(id string) proof.Receipt {
		return proof.Receipt{ID: id, At: start, Amount: 102, Transaction: id, TopUp: true}
	}
	m := newMarket(t).log(paid("A"), entry("top-up", proof.Amounts{"escrow:payments": -100, proof.Balance: 100}))
	w := &wallet{receipts: []proof.Receipt{receipt("A")}}
	report := w.mustVerify(m)
	require.Empty(t, report.Disputes)
	require.Equal(t, proof.Amounts{"payment": 2}, report.Taken)

	w.receipts = append(w.receipts, receipt("B"))
	report = w.mustVerify(m.log(paid("B"), entry("install", proof.Amounts{"escrow:payments": -100})))
	require.Len(t, report.Disputes, 1)
	require.Contains(t, report.Disputes[0], "receipt B, never reached the balance")
}
