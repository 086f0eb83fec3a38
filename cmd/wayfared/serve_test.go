package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestServeNamesEveryMissingSettingAndRepeatsNoSecret(t *testing.T) {
	key := chain.Solana.Encode(solana.NewKey())
	t.Setenv("WAYFARED_TREASURY_KEY_FILE", key)
	code, _, stderr := wayfared(t, "serve", "--network", "testnet")
	require.Equal(t, 1, code)
	for _, named := range []string{"--public-url", "--database-url", "--rpc-url", "--treasury-key-file is gone", "wayfared signer init",
		"--signer-url", "--signer-token-file", "--fee-payer-key-file", "--quote-key-file", `"testnet"`} {
		require.Contains(t, stderr, named)
	}
	require.NotContains(t, stderr, key)
}

func TestTheOperatorFreezesPayoutsAndEmptiesSuspense(t *testing.T) {
	m := testmarket.New(t)
	t.Setenv("WAYFARED_DATABASE_URL", m.DB.Config().ConnString())
	t.Setenv("WAYFARED_RPC_URL", m.Cluster.URL)
	expect := func(want int, text string, args ...string) {
		t.Helper()
		code, stdout, stderr := wayfared(t, args...)
		require.Equal(t, want, code, stderr)
		require.Contains(t, stdout+stderr, text)
	}
	expect(0, "frozen", "payouts", "freeze", "--reason", "moving house")
	expect(1, "OFF: payouts are frozen: moving house", "audit")
	expect(0, "again", "payouts", "resume", "--reason", "Month end.")

	require.NoError(t, m.Cluster.Fund(t.Context(), m.Treasury, int64(usdc.Dollar)))
	m.Finalize()
	require.NoError(t, m.Reconciler.Reconcile(t.Context()))
	expect(0, "$1.00 waits in suspense", "audit")
	strays, err := m.Payouts.Strays(t.Context())
	require.NoError(t, err)
	expect(0, "waiting: 0", "payouts", "assign", "--reason", "Month end.", strays[0].Transaction, "revenue")
	operator := solana.NewKey().Address()
	expect(1, "not a wallet's address", "payouts", "take-revenue", "--reason", "Month end.", "may", "1",
		m.Chain.Network().TokenAccount(operator).String())
	expect(0, "wayfare admin approve", "payouts", "take-revenue", "--reason", "Month end.", "may", "1", operator.String())
	require.Zero(t, m.InBook(accounts.PayoutsInFlight))
	opened, err := m.Approvals.List(t.Context(), "")
	require.NoError(t, err)
	m.Approve(opened.Orders[0].ID)
	expect(0, "wayfare admin approve", "admin", "grant", "--reason", "New on the team.", operator.String())
	expect(1, "is not an admin", "admin", "revoke", "--reason", "Left the team.", operator.String())
	expect(0, "is due", "payouts", "take-revenue", "--reason", "Month end.", "may", "1", operator.String())
	expect(1, "belongs to another payout", "payouts", "take-revenue", "--reason", "Month end.", "may", "0.5", operator.String())
	require.Equal(t, usdc.Dollar, m.InBook(accounts.PayoutsInFlight))
	expect(0, "agree", "audit")
}

func TestServeNamesEveryWrongSetting(t *testing.T) {
	key := chain.Solana.Encode(solana.NewKey())
	wrong := [][2]string{
		{"--role", "both"}, {"--public-url", "https://market.example/shop"}, {"--treasury", key},
		{"--quote-key-file", secretFile(t, []byte("short"))}, {"--rate", "NaN"},
		{"--max-requests", "0"}, {"--trusted-proxies", "10.0.0.1, nginx"}, {"--drain-delay", "-1s"},
		{"--log-level", "loud"}, {"--tick", "1ms"}, {"--signer-identity", key},
	}
	args := []string{"serve"}
	for _, setting := range wrong {
		args = append(args, setting[:]...)
	}
	code, _, stderr := wayfared(t, args...)
	require.Equal(t, 1, code)
	for _, setting := range wrong {
		require.Contains(t, stderr, setting[0]+" ")
	}
	require.NotContains(t, stderr, key)
	require.NotContains(t, stderr, "10.0.0.1")
}

func TestTheOperatorsToolsNeedThisProgramsSchema(t *testing.T) {
	t.Setenv("WAYFARED_DATABASE_URL", testdb.EmptyURL(t))
	code, _, stderr := wayfared(t, "payouts", "strays")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "run `wayfared migrate`")
	for _, args := range [][]string{{"migrate"}, {"payouts", "strays"}} {
		code, _, stderr = wayfared(t, args...)
		require.Zero(t, code, stderr)
	}
}

func TestTheManualNamesEveryFlagOfServe(t *testing.T) {
	manual, err := os.ReadFile("../../docs/operations.md")
	require.NoError(t, err)
	serveCommand(&app{}).Flags().VisitAll(func(flag *pflag.Flag) {
		require.Contains(t, string(manual), "`--"+strings.Replace(flag.Name, "-url-file", "-url", 1)+"`")
	})
}
