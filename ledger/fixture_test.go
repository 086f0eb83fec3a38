package ledger_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

const (
	treasury ledger.Account = "assets:treasury"
	ann      ledger.Account = "liabilities:ann"
	bob      ledger.Account = "liabilities:bob"
	fees     ledger.Account = "revenue:fees"
)

type book struct {
	t   require.TestingT
	ctx context.Context
	db  *pgxpool.Pool
}

func newBook(t *testing.T) book {
	t.Parallel()
	return book{t, t.Context(), testdb.New(t)}
}

func transfer(key string, from, to ledger.Account, amount usdc.Amount) ledger.Entry {
	return ledger.Entry{Key: key, Kind: "test", Postings: []ledger.Posting{{From: from, To: to, Amount: amount}}}
}

func (b book) try(entries ...ledger.Entry) error {
	return pgx.BeginFunc(b.ctx, b.db, func(tx pgx.Tx) error { return ledger.Post(b.ctx, tx, entries...) })
}

func (b book) post(entries ...ledger.Entry) { require.NoError(b.t, b.try(entries...)) }

func (b book) checkpoint() { require.NoError(b.t, ledger.Checkpoint(b.ctx, b.db)) }

// tamper runs statements as a superuser can, with the triggers off.
func (b book) tamper(sql string, args ...any) {
	_, err := b.db.Exec(b.ctx, "SET LOCAL session_replication_role = replica; "+sql,
		append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...)
	require.NoError(b.t, err)
}

func (b book) balances(accounts ...ledger.Account) []usdc.Amount {
	balances, err := ledger.Balances(b.ctx, b.db, accounts...)
	require.NoError(b.t, err)
	return balances
}

func (b book) page(account ledger.Account, cursor string, limit int) ledger.Page {
	page, err := ledger.Statement(b.ctx, b.db, account, cursor, limit)
	require.NoError(b.t, err)
	return page
}

func (b book) findings() []string {
	findings, err := ledger.Verify(b.ctx, b.db)
	require.NoError(b.t, err)
	return findings
}
