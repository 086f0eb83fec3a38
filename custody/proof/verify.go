package proof

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// MaxDelay is how long an entry may stay out of the log, and the log without a new head, before the log is said to
// stand still. A sound market takes about a minute.
const MaxDelay = time.Hour

// MaxPending is the most pending entries that a page lists.
const MaxPending = 1000

// A WalletPage is a market's answer to a wallet that asks for its leaves after some sequence number. All of it is read at
// one moment.
type WalletPage struct {
	// Signer is the identity of the market's signer.
	Signer string     `json:"signer"`
	Head   SignedHead `json:"head"`
	// Growth proves that Head extends the log of the size that the wallet named.
	Growth Path `json:"growth"`
	// Logged is the number of the wallet's leaves under Head. There is another page while Leaves end below it.
	Logged int64        `json:"logged"`
	Leaves []ProvenLeaf `json:"leaves"`

	// The rest is on the last page only. Pending are the wallet's entries that are too new to be under Head, oldest
	// first, and MorePending says that the list was cut short. Balances are what the market holds for the wallet now.
	Pending     []Side  `json:"pending"`
	MorePending bool    `json:"more_pending"`
	Balances    Amounts `json:"balances"`
}

// A ProvenLeaf is the text of a WalletLeaf, with the proof of its place in the log.
type ProvenLeaf struct {
	Index int64  `json:"index"`
	Text  string `json:"text"`
	Path  Path   `json:"path"`
}

// A Memory is what a wallet keeps between two checks, so that the later one reads only what is new.
type Memory struct {
	Head SignedHead `json:"head"`
	// Last is the wallet's newest leaf, and Proof proved it under ProofHead. The two are the signed evidence of the
	// wallet's balances, should the market later deny them.
	Last      WalletLeaf `json:"last"`
	Proof     ProvenLeaf `json:"proof"`
	ProofHead SignedHead `json:"proof_head"`
	// Digest is a hash of all the sides so far, without their salts, which a restarted log may have drawn again.
	Digest string `json:"digest"`
	// Tally is what receipts are compared with.
	Tally Tally `json:"tally"`
	// Promised are the entries that the market said were too new for the log. Each must be logged in the end.
	Promised []Promise `json:"promised"`
}

// A Promise is a pending entry, and when the wallet first heard of it.
type Promise struct {
	Side  Side      `json:"side"`
	Since time.Time `json:"since"`
}

// A Verifier checks the pages of one wallet, in order. After an error it must not be used again.
type Verifier struct {
	signer custody.Identity
	memory Memory
	head   Head
	// before is the memory that a restart of the log has set aside, until the wallet's leaves are read again that far.
	before *Memory
	report Report
}

// A Report is the outcome of a check in which every proof held.
type Report struct {
	// Size and SignedAt are those of the log's head.
	Size     int64     `json:"log_size"`
	SignedAt time.Time `json:"signed_at,omitzero"`
	// Restarts are all that the log has had.
	Restarts []Restart `json:"restarts"`
	// Entries is the number of the wallet's entries that are proven, and New how many of those this check read.
	Entries int64 `json:"entries"`
	New     int64 `json:"new_entries"`
	// Balances are the wallet's accounts after those entries.
	Balances Amounts `json:"balances"`
	// Pending is the number of entries that are too new to be logged, and PendingChanges their sum.
	Pending        int     `json:"pending_entries"`
	PendingChanges Amounts `json:"pending_changes"`
	// Receipts is the number of the wallet's receipts that the book has.
	Receipts int `json:"receipts"`
	// Unreceipted is what was spent from the wallet's funds with no receipt here, as by an API key or in the console.
	Unreceipted usdc.Amount `json:"unreceipted"`
	// PaidOut is what payouts took, less those returned. A leaf does not say where one went: only the chain does.
	PaidOut usdc.Amount `json:"paid_out"`
	// Taken is what else left the wallet's accounts, apart from purchases from its funds, by the kind of entry. That of
	// "payment" is network charges.
	Taken Amounts `json:"taken"`
	// Disputes are the ways in which the log, though sound, differs from what the wallet knows to have happened.
	Disputes []string `json:"disputes"`
	// Stalled says why the log seems to stand still, or is empty.
	Stalled string `json:"stalled,omitempty"`
}

// NewVerifier goes on from memory, which is the zero value at first. It does not change the caller's memory.
func NewVerifier(signer custody.Identity, wallet string, memory Memory) (*Verifier, error) {
	head, err := memory.Head.Open(signer)
	if err != nil {
		return nil, fmt.Errorf("read what was verified before: %w", err)
	}
	memory.Last.Wallet, memory.Tally, memory.Promised = wallet, memory.Tally.clone(), slices.Clone(memory.Promised)
	return &Verifier{signer: signer, memory: memory, head: head, report: Report{Disputes: []string{}}}, nil
}

// Next says which page to ask for: the leaves after a sequence number, and the growth from a size of the log.
func (v *Verifier) Next() (after, size int64) { return v.memory.Last.Sequence, v.head.Size }

// Read checks the page that Next named, and reports whether it was the last. An error is a proof that failed.
func (v *Verifier) Read(page WalletPage) (last bool, _ error) {
	head, err := page.Head.Open(v.signer)
	if err != nil {
		return false, err
	}
	if len(head.Restarts) < len(v.head.Restarts) {
		return false, errors.New("the log's head is older than the one that the market showed before")
	}
	err = head.Extends(v.head, page.Growth)
	restarted := len(head.Restarts) > len(v.head.Restarts)
	if err != nil && !restarted {
		return false, err
	}
	v.head, v.memory.Head = head, page.Head
	if err != nil {
		v.readAgain()
		return false, nil //nolint:nilerr // A restarted log need not extend the old one. It is read from its start.
	}
	for _, leaf := range page.Leaves {
		if err := v.readLeaf(leaf); err != nil {
			return false, err
		}
	}
	switch proven := v.memory.Last.Sequence; {
	case page.Logged < proven:
		return false, fmt.Errorf("the log has %d entries of this wallet, and the market now admits to %d", proven, page.Logged)
	case page.Logged > proven && len(page.Leaves) == 0:
		return false, fmt.Errorf("the market does not show entry %d of this wallet", proven+1)
	default:
		return page.Logged == proven, nil
	}
}

// readAgain starts from the wallet's first leaf, to learn whether a restart of the log has cost this wallet anything.
func (v *Verifier) readAgain() {
	earlier := v.memory
	if v.before == nil && earlier.Last.Sequence > 0 {
		v.before = &earlier
	}
	v.memory = Memory{
		Head: earlier.Head, Last: WalletLeaf{Wallet: earlier.Last.Wallet}, Promised: earlier.Promised,
		Tally: Tally{Excused: earlier.Tally.Excused}.clone(),
	}
	v.report.New = 0
}

func (v *Verifier) readLeaf(proven ProvenLeaf) error {
	m := &v.memory
	sequence := m.Last.Sequence + 1
	if !v.head.Includes(proven) {
		return fmt.Errorf("what the market shows as entry %d of this wallet is not in the signed log", sequence)
	}
	var leaf WalletLeaf
	switch err := json.Unmarshal([]byte(proven.Text), &leaf); {
	case err != nil || leaf.Wallet != m.Last.Wallet:
		return fmt.Errorf("leaf %d of the log is no entry of this wallet", proven.Index)
	case leaf.Sequence != sequence || sequence > 1 && proven.Index <= m.Proof.Index:
		return fmt.Errorf("entry %d of this wallet is missing: the market shows entry %d in its place", sequence, leaf.Sequence)
	}
	if err := sameAmounts(leaf.Balances, m.Last.Balances.Plus(leaf.Changes)); err != nil {
		return fmt.Errorf("entry %d of this wallet does not add up: %w", sequence, err)
	}
	side := text(leaf.Side)
	m.Last, m.Proof, m.ProofHead = leaf, proven, m.Head
	m.Digest = fmt.Sprintf("%x", sha256.Sum256([]byte(m.Digest+side)))
	m.Tally.add(leaf.Side)
	v.report.New++
	readBefore := v.before != nil && sequence <= v.before.Last.Sequence
	if at := slices.IndexFunc(m.Promised, func(p Promise) bool { return p.Side.equals(leaf.Side) }); at >= 0 {
		m.Promised = slices.Delete(m.Promised, at, at+1)
	} else if !readBefore {
		v.checkTaking(leaf.Side)
	}
	if v.before != nil && v.before.Digest == m.Digest {
		v.before = nil
	}
	return nil
}

// Finish checks the last page's balances and pending entries, and the wallet's receipts. The receipts must have been
// read before the first page was asked for, so that the book has every one. An error is a proof that failed.
func (v *Verifier) Finish(last WalletPage, receipts []Receipt, now time.Time) (Report, Memory, error) {
	if last.MorePending && len(last.Pending) < MaxPending {
		return Report{}, Memory{}, fmt.Errorf("the market lists only %d pending entries of this wallet, and withholds others",
			len(last.Pending))
	}
	m, r := &v.memory, &v.report
	r.Size, r.SignedAt, r.Restarts = v.head.Size, v.head.SignedAt, append([]Restart{}, v.head.Restarts...)
	r.Entries, r.Balances = m.Last.Sequence, m.Last.Balances.Plus(nil)
	r.Pending, r.PendingChanges = len(last.Pending), Amounts{}
	withPending := m.Tally.clone()
	for _, side := range last.Pending {
		r.PendingChanges = r.PendingChanges.Plus(side.Changes)
		withPending.add(side)
	}
	if err := sameAmounts(last.Balances, r.Balances.Plus(r.PendingChanges)); err != nil && !last.MorePending {
		return Report{}, Memory{}, fmt.Errorf("the market's account of this wallet differs from its log: %w", err)
	}
	if v.before != nil {
		v.dispute("the restart of the log lost or changed some of the %d entries of this wallet that it had proven",
			v.before.Last.Sequence)
	}
	if last.MorePending {
		// Nothing signs that claim, and it excuses any balance, so it must never pass for a sound account.
		r.Stalled = fmt.Sprintf("over %d entries of this wallet are not in it yet, too many to check its balances", MaxPending)
	}
	if !v.head.SignedAt.IsZero() && now.Sub(v.head.SignedAt) > MaxDelay {
		r.Stalled = "its newest head was signed on " + day(v.head.SignedAt)
	}
	r.PaidOut, r.Taken = withPending.PaidOut, withPending.Taken
	v.checkPromises(last, now)
	v.checkReceipts(withPending, receipts, last.MorePending, now)
	return *r, *m, nil
}

// checkPromises holds the market to the entries that it called pending before, and notes those that it does now.
func (v *Verifier) checkPromises(last WalletPage, now time.Time) {
	earlier := v.memory.Promised
	var promised []Promise
	for _, side := range last.Pending {
		promise := Promise{Side: side, Since: now}
		if at := slices.IndexFunc(earlier, func(p Promise) bool { return p.Side.equals(side) }); at >= 0 {
			promise = earlier[at]
			earlier = slices.Delete(earlier, at, at+1)
		} else {
			v.checkTaking(side)
		}
		promised = append(promised, promise)
	}
	for _, gone := range earlier {
		if last.MorePending {
			promised = append(promised, gone)
		} else {
			v.dispute("an entry of the kind %.40q, of %s, was waiting for the log and has vanished",
				gone.Side.Kind, day(gone.Side.BookedAt))
		}
	}
	// The wallet's own note of the time counts too, since the market could date an entry in the future.
	for _, p := range promised {
		if max(now.Sub(p.Since), now.Sub(p.Side.BookedAt)) > MaxDelay {
			v.report.Stalled = "an entry of " + day(p.Side.BookedAt) + " is not in it yet"
			break
		}
	}
	v.memory.Promised = promised
}

// maxDisputes bounds a report, since one cause can spoil every entry.
const maxDisputes = 20

func (v *Verifier) dispute(format string, args ...any) {
	if len(v.report.Disputes) < maxDisputes {
		v.report.Disputes = append(v.report.Disputes, fmt.Sprintf(format, args...))
	}
}

func (s Side) equals(other Side) bool {
	return s.BookedAt.Equal(other.BookedAt) && text(s) == text(other)
}

func sameAmounts(stated, summed Amounts) error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(stated)), maps.Keys(summed))
	slices.Sort(names)
	for _, name := range names {
		if stated[name] != summed[name] {
			return fmt.Errorf("%.40q is given as %s, and the entries come to %s", name, stated[name], summed[name])
		}
	}
	return nil
}

func day(at time.Time) string { return at.UTC().Format("2006-01-02 at 15:04 UTC") }
