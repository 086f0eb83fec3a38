package ledger_test

import (
	"context"
	"errors"
	"flag"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// TestMain sets defaults that the command line can replace.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40"),
		flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A model is the book as a list, with every answer worked out from the start.
type model []ledger.BookedEntry

// after returns the book that posting entries together gives, or the errors that may refuse them.
func (m model) after(at time.Time, entries ...ledger.Entry) (next model, refusals []error) {
	next = slices.Clone(m)
	for _, entry := range entries {
		if i := slices.IndexFunc(m, func(e ledger.BookedEntry) bool { return e.Key == entry.Key }); i < 0 {
			next = append(next, ledger.BookedEntry{Entry: entry, BookedAt: at})
		} else if !reflect.DeepEqual(m[i].Entry, entry) {
			refusals = append(refusals, ledger.ErrKeyReused)
		}
	}
	for _, account := range []ledger.Account{ann, bob} {
		if slices.ContainsFunc(next.statement(account), func(l ledger.Line) bool { return l.Balance < 0 }) {
			refusals = append(refusals, ledger.ErrInsufficientFunds)
		}
	}
	return next, refusals
}

func (m model) statement(account ledger.Account) []ledger.Line {
	lines := []ledger.Line{}
	var balance usdc.Amount
	for _, e := range m {
		for _, p := range e.Postings {
			if p.From != account && p.To != account {
				continue
			}
			line := ledger.Line{Key: e.Key, Kind: e.Kind, BookedAt: e.BookedAt, Other: p.From, Amount: p.Amount}
			if p.From == account {
				line.Other = p.To
			}
			if (p.From == account) != (account == treasury) {
				line.Amount = -p.Amount
			}
			balance += line.Amount
			line.Balance = balance
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines
}

var modelAccounts = []ledger.Account{treasury, ann, bob, fees, "equity:reserve"}

func (m model) balance(account ledger.Account, before time.Time) (sum usdc.Amount) {
	for _, line := range m.statement(account) {
		if line.BookedAt.Before(before) {
			sum += line.Amount
		}
	}
	return sum
}

func (m model) balances(before time.Time) []ledger.AccountBalance {
	balances := []ledger.AccountBalance{}
	for _, account := range slices.Sorted(slices.Values(modelAccounts)) {
		if sum := m.balance(account, before); sum != 0 {
			balances = append(balances, ledger.AccountBalance{Account: account, Amount: sum})
		}
	}
	return balances
}

var (
	firstDay = time.Date(2026, 1, 30, 0, 0, 0, 0, time.UTC)
	never    = firstDay.AddDate(1, 0, 0)
	// Times are in no order, and on both sides of midnight.
	times = rapid.Custom(func(t *rapid.T) time.Time {
		day := firstDay.AddDate(0, 0, rapid.IntRange(0, 4).Draw(t, "day"))
		return day.Add(rapid.SampledFrom([]time.Duration{0, -time.Microsecond, 12 * time.Hour}).Draw(t, "time")).Local()
	})
	postings = rapid.Custom(func(t *rapid.T) ledger.Posting {
		pair := rapid.Permutation(modelAccounts).Draw(t, "accounts")
		return ledger.Posting{From: pair[0], To: pair[1], Amount: usdc.Amount(rapid.IntRange(1, 9).Draw(t, "amount"))}
	})
)

// A machine applies each action to both the book and the model.
type machine struct {
	book
	model model
	// walks holds the statements of which only some pages have been read, while more entries are posted.
	walks map[ledger.Account]walk
}

type walk struct {
	cursor string
	unread []ledger.Line
}

func (m *machine) entries() *rapid.Generator[ledger.Entry] {
	return rapid.Custom(func(t *rapid.T) ledger.Entry {
		if len(m.model) > 0 && rapid.IntRange(0, 4).Draw(t, "repeat") == 4 {
			return rapid.SampledFrom(m.model).Draw(t, "old").Entry
		}
		return ledger.Entry{
			Key:      "k" + strconv.Itoa(rapid.IntRange(0, 200).Draw(t, "key")),
			Kind:     rapid.SampledFrom([]string{"sale", "refund"}).Draw(t, "kind"),
			Postings: rapid.SliceOfN(postings, 1, 3).Draw(t, "postings"),
		}
	})
}

// expect compares the outcome of posting with the model's, and returns how many entries are new.
func (m *machine) expect(t *rapid.T, err error, entries ...ledger.Entry) (added int) {
	at := times.Draw(t, "at")
	next, refusals := m.model.after(at, entries...)
	if len(refusals) > 0 {
		require.True(t, slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) }),
			"got %v, want one of %v", err, refusals)
		return 0
	}
	require.NoError(t, err)
	for _, e := range next[len(m.model):] {
		m.tamper(`
			UPDATE ledger_entries SET booked_at = $2 WHERE key = $1;
			UPDATE ledger_postings SET booked_at = $2 WHERE entry = $1`, e.Key, at)
		added++
	}
	m.model = next
	return added
}

func (m *machine) postTogether(t *rapid.T) {
	entries := rapid.SliceOfNDistinct(m.entries(), 1, 3, func(e ledger.Entry) string { return e.Key }).Draw(t, "entries")
	m.expect(t, m.try(entries...), entries...)
}

func (m *machine) write(t *rapid.T) {
	entry, ran := m.entries().Draw(t, "entry"), false
	var with func(context.Context, pgx.Tx) error
	if rapid.Bool().Draw(t, "with") {
		with = func(context.Context, pgx.Tx) error { ran = true; return nil }
	}
	added, err := ledger.NewWriter(m.db).Post(m.ctx, entry, with)
	require.Equal(t, m.expect(t, err, entry) == 1, added)
	require.Equal(t, added && with != nil, ran)
}

func (m *machine) readPage(t *rapid.T) {
	account := rapid.SampledFrom(modelAccounts).Draw(t, "account")
	if len(m.walks) > 0 {
		account = slices.Min(slices.Collect(maps.Keys(m.walks)))
	}
	w, begun := m.walks[account]
	if !begun {
		w.unread = m.model.statement(account)
	}
	limit := rapid.IntRange(1, 4).Draw(t, "limit")
	page, n := m.page(account, w.cursor, limit), min(limit, len(w.unread))
	require.Equal(t, w.unread[:n], page.Lines)
	require.Equal(t, n == len(w.unread), page.Next == "")
	if m.walks[account] = (walk{page.Next, w.unread[n:]}); page.Next == "" {
		delete(m.walks, account)
	}
}

func (m *machine) compareBalances(t *rapid.T) {
	for i, balance := range m.balances(modelAccounts...) {
		require.Equal(t, m.model.balance(modelAccounts[i], never), balance, modelAccounts[i])
	}
	all, err := ledger.AllBalances(m.ctx, m.db)
	require.NoError(t, err)
	require.Equal(t, m.model.balances(never), all)

	at := times.Draw(t, "as of")
	then, err := ledger.BalancesAsOf(m.ctx, m.db, at.In(time.FixedZone("east", 9*3600)))
	require.NoError(t, err)
	require.Equal(t, m.model.balances(at.Truncate(24*time.Hour).Add(24*time.Hour)), then)
}

func TestTheBookAgreesWithAModel(t *testing.T) {
	b := newBook(t)
	// Days are UTC whatever the sessions' zone.
	b.tamper(`ALTER DATABASE ` + b.db.Config().ConnConfig.Database + ` SET timezone = 'Pacific/Auckland'`)
	b.db.Reset()
	rapid.Check(t, func(t *rapid.T) {
		m := &machine{book: book{t, b.ctx, b.db}, walks: map[ledger.Account]walk{}}
		m.tamper(`DELETE FROM ledger_entries; DELETE FROM ledger_postings; DELETE FROM ledger_balances;
			DELETE FROM ledger_days; DELETE FROM ledger_flows; UPDATE ledger_checkpoint SET through = 0`)
		t.Repeat(map[string]func(*rapid.T){
			"post": m.postTogether, "write": m.write, "page": m.readPage,
			"checkpoint": func(*rapid.T) { m.checkpoint() },
			"":           m.compareBalances,
		})
		require.Empty(t, m.findings())
		trial, err := ledger.TrialBalance(m.ctx, m.db)
		require.NoError(t, err)
		require.Equal(t, m.model.balances(never), trial)
		var listed model
		for entry, err := range ledger.Entries(m.ctx, m.db) {
			require.NoError(t, err)
			listed = append(listed, entry)
		}
		require.Equal(t, m.model, listed)
	})
}
