package ledger_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestTheDatabaseRefusesToRewriteTheBook(t *testing.T) {
	b := newBook(t)
	b.post(transfer("old", treasury, ann, 5))
	const (
		posting  = `INSERT INTO ledger_postings (entry, from_account, to_account, amount) VALUES `
		newEntry = `INSERT INTO ledger_entries VALUES ('new', 'test', ''); `
	)
	for _, c := range []struct{ sql, refusal string }{
		{`UPDATE ledger_postings SET amount = 6`, "append-only"},
		{`DELETE FROM ledger_postings`, "append-only"},
		{`TRUNCATE ledger_postings`, "append-only"},
		{`UPDATE ledger_entries SET kind = 'other'`, "append-only"},
		{`DELETE FROM ledger_entries`, "append-only"},
		{`TRUNCATE ledger_entries`, "append-only"},
		{`UPDATE ledger_balances SET amount = 6`, "only by a posting"},
		{`INSERT INTO ledger_balances VALUES ('liabilities:bob', 6)`, "only by a posting"},
		{`DELETE FROM ledger_balances`, "only by a posting"},
		{`TRUNCATE ledger_balances`, "only by a posting"},
		{posting + `('old', 'assets:treasury', 'liabilities:ann', 5)`, "together with its entry"},
		{posting + `('none', 'assets:treasury', 'liabilities:ann', 5)`, "together with its entry"},
		{`INSERT INTO ledger_postings (entry, from_account, to_account, amount, booked_at)
			SELECT entry, from_account, to_account, amount, booked_at FROM ledger_postings`, "together with its entry"},
		{newEntry + posting + `('new', 'liabilities:ann', 'revenue:fees', 6)`, "below zero"},
		{newEntry + posting + `('new', 'assets:treasury', 'revenue:fees', -1)`, "check constraint"},
		{newEntry + posting + `('new', 'revenue:fees', 'revenue:fees', 1)`, "check constraint"},
		{newEntry + posting + `('new', 'revenue:fees', NULL, 1)`, "not-null"},
	} {
		_, err := b.db.Exec(b.ctx, c.sql)
		require.ErrorContains(t, err, c.refusal, c.sql)
	}
	require.Equal(t, []usdc.Amount{5, 5}, b.balances(treasury, ann))
	require.Empty(t, b.findings())
}

func TestMalformedEntriesAreRefused(t *testing.T) {
	b := newBook(t)
	b.post(transfer("full", treasury, bob, math.MaxInt64))
	for name, entry := range map[string]ledger.Entry{
		"no key":      transfer("", treasury, ann, 1),
		"formula":     transfer("=1+1", treasury, ann, 1),
		"long key":    transfer(strings.Repeat("k", 201), treasury, ann, 1),
		"no postings": {Key: "k", Kind: "test"},
		"zero":        transfer("k", treasury, ann, 0),
		"to itself":   transfer("k", fees, fees, 1),
		"no class":    transfer("k", treasury, "ann", 1),
		"line break":  transfer("k", treasury, ann+"\n", 1),
		"overflow":    transfer("k", treasury, bob, 1),
	} {
		require.Error(t, b.try(entry), name)
		_, err := ledger.NewWriter(b.db).Post(b.ctx, entry, nil)
		require.Error(t, err, name)
	}
	require.ErrorIs(t, b.try(transfer("k", treasury, ann, 1), transfer("k", treasury, ann, 2)), ledger.ErrKeyReused)
	require.Equal(t, []usdc.Amount{0}, b.balances(ann))
}

func TestAStatementRefusesAnotherAccountsCursorAndAnOddLimit(t *testing.T) {
	b := newBook(t)
	b.post(transfer("a", treasury, ann, 1), transfer("b", treasury, ann, 1))
	next := b.page(ann, "", 1).Next
	for _, cursor := range []string{b.page(treasury, "", 1).Next, next[1:], next + "A", "B" + next[1:], "?"} {
		_, err := ledger.Statement(b.ctx, b.db, ann, cursor, 1)
		require.ErrorIs(t, err, ledger.ErrBadCursor, cursor)
	}
	for _, limit := range []int{0, ledger.MaxPageLines + 1} {
		_, err := ledger.Statement(b.ctx, b.db, ann, "", limit)
		require.ErrorContains(t, err, "a page has")
	}
}

func TestVerifyNamesWhatWasChanged(t *testing.T) {
	for name, c := range map[string]struct{ sql, finding string }{
		"a day's total": {`UPDATE ledger_days SET closing = 9 WHERE account = 'revenue:fees'`, "checkpoint of revenue:fees"},
		"a lost day":    {`DELETE FROM ledger_days WHERE account = 'revenue:fees'`, "checkpoint of revenue:fees"},
		"an invented day": {
			`INSERT INTO ledger_days VALUES ('revenue:fees', '2020-01-01', 0)`, "checkpoint of revenue:fees on 2020-01-01",
		},
		"a checkpoint back": {`UPDATE ledger_checkpoint SET through = 1`, "checkpoint of revenue:fees"},
		"a checkpoint on":   {`UPDATE ledger_checkpoint SET through = 99`, "beyond the last posting"},
		"no checkpoint":     {`DELETE FROM ledger_checkpoint`, "checkpoint is missing"},
		"a posting's time": {
			`UPDATE ledger_postings SET booked_at = booked_at - interval '1 us' WHERE entry = 'fee'`,
			"entry fee has other postings",
		},
		"an entry's kind": {`UPDATE ledger_entries SET kind = 'other' WHERE key = 'fee'`, "entry fee"},
		"a lost entry":    {`DELETE FROM ledger_entries WHERE key = 'fee'`, "entry fee has postings but was never booked"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBook(t)
			b.post(transfer("deposit", treasury, ann, 5), transfer("fee", ann, fees, 2))
			b.checkpoint()
			require.Empty(t, b.findings())
			b.tamper(c.sql)
			require.Contains(t, strings.Join(b.findings(), "\n"), c.finding)
		})
	}
}

func TestACheckpointCatchesUpInSteps(t *testing.T) {
	b := newBook(t)
	b.post(transfer("first", treasury, fees, 1))
	b.tamper(`SELECT setval(pg_get_serial_sequence('ledger_postings', 'id'), 350000)`)
	b.post(transfer("far", treasury, fees, 2))
	b.checkpoint()
	var left int
	require.NoError(t, b.db.QueryRow(b.ctx,
		`SELECT count(*) FROM ledger_postings, ledger_checkpoint WHERE id > through`).Scan(&left))
	require.Zero(t, left)
	require.Empty(t, b.findings())
}
