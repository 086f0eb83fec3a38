package audit_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	superuser "github.com/wayfare-market/wayfare/dev/tamper"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// toppedUp returns a sound, checkpointed market in which one wallet has topped up a dollar.
func toppedUp(t *testing.T) (*testmarket.Market, *testmarket.Buyer) {
	t.Helper()
	m := testmarket.New(t)
	buyer := m.Buyer(2 * usdc.Dollar)
	_, err := buyer.TopUp(t.Context(), usdc.Dollar)
	require.NoError(t, err)
	require.NoError(t, ledger.Checkpoint(t.Context(), m.DB))
	m.RequireReconciled()
	return m, buyer
}

// tamper runs statements as a superuser can, with the triggers off.
func tamper(t *testing.T, m *testmarket.Market, sql string, args ...any) {
	t.Helper()
	_, err := m.DB.Exec(t.Context(), "SET LOCAL session_replication_role = replica; "+sql,
		append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...)
	require.NoError(t, err)
}

func findings(t *testing.T, m *testmarket.Market) string {
	t.Helper()
	report := m.Audit()
	require.False(t, report.OK)
	return strings.Join(report.Findings, "\n")
}

func TestTheAuditNamesATamperedPosting(t *testing.T) {
	t.Parallel()
	m, buyer := toppedUp(t)
	escrow := string(accounts.Undelivered.Of(buyer.Address))
	var payment string
	require.NoError(t, m.DB.QueryRow(t.Context(), `SELECT key FROM ledger_entries WHERE kind = 'payment'`).Scan(&payment))
	var restore string
	for _, table := range []string{"entries", "postings", "balances", "days", "flows", "checkpoint"} {
		tamper(t, m, "CREATE TABLE sound_"+table+" AS TABLE ledger_"+table)
		restore += "DELETE FROM ledger_" + table + "; INSERT INTO ledger_" + table + " OVERRIDING SYSTEM VALUE TABLE sound_" + table + ";"
	}

	for _, c := range []struct{ name, sql, coveredUp string }{
		{
			"amount", `UPDATE ledger_postings SET amount = 2 * amount`,
			"assets:treasury is $2.00 in the book, but the payments, deposits and payouts come to $1.00",
		},
		{
			"account", `UPDATE ledger_postings SET from_account = 'equity:reserve'
				WHERE from_account = 'assets:treasury'`, "equity:reserve is below zero",
		},
		{"deleted", `DELETE FROM ledger_postings`, "a gap of $1.00"},
		{"inserted", `INSERT INTO ledger_postings (entry, from_account, to_account, amount, booked_at)
			SELECT entry, from_account, to_account, 10000, booked_at FROM ledger_postings
				WHERE from_account = 'assets:treasury'`, escrow + " is $0.01 in the book"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tamper(t, m, restore+c.sql)
			require.Contains(t, findings(t, m), "entry "+payment+" has")

			tamper(t, m, superuser.CoverUp)
			inner, err := ledger.Verify(t.Context(), m.DB)
			require.NoError(t, err)
			require.Empty(t, inner, "the cover-up must fool the ledger's own checks")
			require.Contains(t, findings(t, m), c.coveredUp)
		})
	}
	tamper(t, m, restore)
	m.RequireReconciled()
}

func TestTheAuditNamesWrongTotalsAndDoesNotUseThem(t *testing.T) {
	t.Parallel()
	m, buyer := toppedUp(t)
	balance := accounts.Balance.Of(buyer.Address)
	tamper(t, m, `
		UPDATE ledger_balances SET amount = 5 WHERE account = $1;
		UPDATE ledger_days SET closing = -7 WHERE account = $2`, string(balance), string(accounts.Treasury))
	report := m.Audit()
	require.Len(t, report.Findings, 2)
	require.Equal(t, string(balance)+" is stored as 5 micro-USDC, but its postings add up to 1000000", report.Findings[0])
	require.Contains(t, report.Findings[1], "the checkpoint of assets:treasury")
	require.Equal(t, usdc.Dollar, report.LedgerTreasury)
	require.Equal(t, []ledger.AccountBalance{{Account: ledger.Account(accounts.Balance), Amount: usdc.Dollar}}, report.Owners)
}

func TestTheAuditNamesABookedPaymentThatTheChainLacks(t *testing.T) {
	t.Parallel()
	m, buyer := toppedUp(t)
	signature := chain.TxID(chain.Solana.Encode(bytes.Repeat([]byte{1}, 64))).String()
	tamper(t, m, `
		INSERT INTO payments (id, message_hash, payer, source, amount, state, place, claimed_at, claimed_slot, claimed_height, signature, slot, settled_at)
		SELECT 'invented', 'invented', payer, source, 250000, 'settled', place, claimed_at, claimed_slot, claimed_height, $1, slot, settled_at FROM payments`, signature)
	_, err := ledger.NewWriter(m.DB).Post(t.Context(),
		ledger.Entry{Key: "payment:invented", Kind: "payment", Postings: []ledger.Posting{
			{From: accounts.Treasury, To: accounts.Undelivered.Of(buyer.Address), Amount: 25 * usdc.Cent},
		}}, nil)
	require.NoError(t, err)
	require.Contains(t, findings(t, m), "the book counts $0.25 for transaction "+signature+", which the chain does not have")
	require.Equal(t, -25*usdc.Cent, m.Audit().Gap)
}

func TestTheAuditRefusesAnotherNetworkThanTheBooks(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	mainnet, err := solana.NewChain(m.Cluster.URL, solana.Mainnet)
	require.NoError(t, err)
	_, err = audit.Run(t.Context(), m.DB, mainnet, m.Signer.Identity(), m.Signer.Client)
	require.ErrorContains(t, err, "the book is kept for "+solana.Devnet.ID)
}

func TestTheAuditWarnsOfALowFeePayer(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	require.Empty(t, m.Audit().Warnings)
	poor := solana.NewKey().Address()
	require.NoError(t, m.Cluster.Airdrop(t.Context(), poor, solana.LamportsPerSOL/100))
	tamper(t, m, `UPDATE treasury SET fee_payer = $1`, poor.String())
	report := m.Audit()
	require.True(t, report.OK)
	require.Len(t, report.Warnings, 1)
	require.Contains(t, report.Warnings[0], "send SOL to "+poor.String())
}

func TestTheAuditIsCleanWhileAPaymentIsInFlight(t *testing.T) {
	t.Parallel()
	m, buyer := toppedUp(t)
	ctx := t.Context()
	// The payment can land, but cannot be booked.
	blocker, err := m.DB.Begin(ctx)
	require.NoError(t, err)
	defer blocker.Rollback(ctx)
	_, err = blocker.Exec(ctx, `LOCK ledger_entries IN SHARE MODE`)
	require.NoError(t, err)
	done := make(chan error, 1)
	go func() {
		_, err := buyer.TopUp(ctx, 50*usdc.Cent)
		done <- err
	}()

	giveUp := time.Now().Add(20 * time.Second)
	for m.Audit().InFlight != 50*usdc.Cent {
		m.RequireReconciled()
		require.True(t, time.Now().Before(giveUp), "the payment never showed as in flight")
	}
	m.RequireReconciled()
	require.NoError(t, blocker.Rollback(ctx))
	for len(done) == 0 {
		m.RequireReconciled()
	}
	require.NoError(t, <-done)
	report := m.Audit()
	require.True(t, report.OK)
	require.Equal(t, []usdc.Amount{150 * usdc.Cent, 0}, []usdc.Amount{report.LedgerTreasury, report.InFlight})
}
