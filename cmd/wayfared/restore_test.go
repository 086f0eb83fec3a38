package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/sandbox/postgres"
)

func TestRestoringAnOlderBackupFreezesPayoutsAndPaysNobodyTwice(t *testing.T) {
	m, ctx := testmarket.New(t), t.Context()
	bin, err := postgres.Install(ctx, t.Output())
	require.NoError(t, err)
	topUp := func(b *testmarket.Buyer, amount usdc.Amount) {
		_, err := b.TopUp(ctx, amount)
		require.NoError(t, err)
	}
	withdraw := func(b *testmarket.Buyer, amount usdc.Amount) {
		_, err := b.Withdraw(ctx, amount)
		require.NoError(t, err)
	}
	pay := func(on *marketplace.Market) {
		for range 3 {
			m.Finalize()
			require.NoError(t, on.Sender.Pay(ctx))
		}
	}
	// The backup has one withdrawal as due and another as a balance, and has not heard of a third wallet.
	due, funded, newcomer, idle := m.Buyer(10*usdc.Dollar), m.Buyer(10*usdc.Dollar), m.Buyer(10*usdc.Dollar),
		m.Buyer(10*usdc.Dollar)
	topUp(due, 2*usdc.Dollar)
	topUp(funded, 3*usdc.Dollar)
	topUp(idle, 10*usdc.Dollar)
	withdraw(due, 2*usdc.Dollar)
	backup := filepath.Join(t.TempDir(), "wayfare.dump")
	require.NoError(t, child.Run(ctx,
		exec.Command(filepath.Join(bin, "pg_dump"), "--format", "custom", "--file", backup, m.DB.Config().ConnString())))
	topUp(newcomer, 5*usdc.Dollar)
	withdraw(newcomer, usdc.Dollar)
	withdraw(funded, 3*usdc.Dollar)
	pay(m.Market)
	requirePaidOnce := func() {
		t.Helper()
		require.Equal(t, []usdc.Amount{10 * usdc.Dollar, 10 * usdc.Dollar, 6 * usdc.Dollar},
			[]usdc.Amount{m.OnChain(due.Address), m.OnChain(funded.Address), m.OnChain(newcomer.Address)})
	}
	requirePaidOnce()

	url := testdb.EmptyURL(t)
	require.NoError(t, child.Run(ctx, exec.Command(filepath.Join(bin, "pg_restore"), "--exit-on-error", "--dbname", url, backup)))
	t.Setenv("WAYFARED_DATABASE_URL", url)
	t.Setenv("WAYFARED_RPC_URL", m.Cluster.URL)
	var report audit.Report
	code, stdout, stderr := wayfared(t, "audit", "--json")
	require.Equal(t, 1, code, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	require.Equal(t, -usdc.Dollar, report.Gap)
	require.Contains(t, stdout, "brought $5.00 that the book does not have")
	require.Contains(t, stdout, "took $6.00 from the treasury")

	config := m.Config
	config.DB, err = marketplace.Connect(ctx, url)
	require.NoError(t, err)
	t.Cleanup(config.DB.Close)
	restored := m.Replica(config)
	m.Wait(time.Hour)
	pay(restored)
	requirePaidOnce()
	frozen, err := restored.Payouts.FrozenBecause(ctx)
	require.NoError(t, err)
	require.Contains(t, frozen, "took $6.00")
	code, _, stderr = wayfared(t, "payouts", "resume", "--reason", "Too soon.")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "stay frozen")

	// The operator's guide, step by step.
	run := func(args ...string) string {
		t.Helper()
		code, stdout, stderr := wayfared(t, args...)
		require.Zero(t, code, stdout+stderr)
		return stdout
	}
	var waiting strayList
	require.NoError(t, json.Unmarshal([]byte(run("payouts", "strays", "--json")), &waiting))
	strays := waiting.Strays
	require.Len(t, strays, 2)
	run("payouts", "assign", strays[1].Transaction, "sender", "--reason", "Restored.")
	run("payouts", "book-loss", strays[0].Transaction, "--reason", "Restored.")
	run("payouts", "resume", "--reason", "Restored.")
	pay(restored)
	requirePaidOnce()
	for buyer, want := range map[*testmarket.Buyer]usdc.Amount{due: 0, funded: 0, newcomer: 4 * usdc.Dollar,
		idle: 10 * usdc.Dollar} {
		funds, err := accounts.FundsOf(ctx, config.DB, buyer.Address)
		require.NoError(t, err)
		require.Equal(t, want, funds.Total())
	}
	require.Contains(t, run("audit"), "agree")
}

func TestARescanFindsADepositThatReconciliationPassedOver(t *testing.T) {
	m, ctx := testmarket.New(t), t.Context()
	t.Setenv("WAYFARED_DATABASE_URL", m.DB.Config().ConnString())
	t.Setenv("WAYFARED_RPC_URL", m.Cluster.URL)
	require.NoError(t, m.Cluster.Fund(ctx, m.Treasury, int64(usdc.Dollar)))
	m.Finalize()
	require.NoError(t, m.Reconciler.Reconcile(ctx))
	require.NoError(t, m.Cluster.Fund(ctx, m.Treasury, int64(usdc.Cent)))
	holding, err := m.Chain.Holding(ctx, m.Treasury)
	require.NoError(t, err)
	m.Finalize()
	_, err = m.DB.Exec(ctx, `UPDATE treasury SET reconciled_slot = $1`, holding.Slot)
	require.NoError(t, err)
	require.NoError(t, m.Reconciler.Reconcile(ctx))
	require.Equal(t, usdc.Cent, m.Audit().Gap)

	code, _, stderr := wayfared(t, "payouts", "rescan", "0", "--reason", "The node had a gap.")
	require.Zero(t, code, stderr)
	require.NoError(t, m.Reconciler.Reconcile(ctx))
	require.Equal(t, usdc.Dollar+usdc.Cent, m.InBook(accounts.Suspense))
	m.RequireReconciled()
}
