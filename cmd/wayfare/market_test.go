package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// jsonOf runs a command line that must exit with code, and decodes what it prints.
func jsonOf[T any](t *testing.T, code int, args ...string) (value T) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	require.Equal(t, code, execute(t.Context(), append(args, "--json"), strings.NewReader(""), &stdout, &stderr), stderr.String())
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &value))
	return value
}

// settleIn gives the test a new home, whose wallet is buyer's.
func settleIn(t *testing.T, m *testmarket.Market, buyer *testmarket.Buyer) {
	t.Helper()
	t.Setenv("WAYFARE_HOME", t.TempDir())
	t.Setenv("WAYFARE_MARKET", m.URL+"/")
	file := filepath.Join(t.TempDir(), "id.json")
	require.NoError(t, os.WriteFile(file, solana.FormatKey(buyer.Key), 0o600))
	require.Equal(t, buyer.Address.String(), jsonOf[walletAddress](t, 0, "wallet", "import", file).Address)
	jsonOf[walletLimits](t, 0, "wallet", "set", "--network", "devnet", "--rpc-url", m.Cluster.URL)
}

func TestAWalletTopsUpListsReceiptsAndWithdraws(t *testing.T) {
	m := testmarket.New(t)
	settleIn(t, m, m.Buyer(3*usdc.Dollar))
	require.Contains(t, jsonOf[failure](t, 1, "wallet", "create").Error, "already has wallet")
	require.Contains(t, jsonOf[failure](t, 1, "wallet", "top-up", "2").Error, "one call may cost $1.00")
	require.Contains(t, jsonOf[failure](t, 1, "wallet", "withdraw", "all").Error, "nothing to withdraw")

	paid := jsonOf[wallet.Receipt](t, 0, "wallet", "top-up", "$0.50")
	require.Equal(t, []wallet.Receipt{paid}, jsonOf[receiptList](t, 0, "wallet", "receipts").Receipts)
	status := jsonOf[walletStatus](t, 0, "wallet")
	require.Equal(t, 250*usdc.Cent, status.USDC)
	require.Equal(t, 50*usdc.Cent, status.Account.Balance)
	payout := jsonOf[api.Payout](t, 0, "wallet", "withdraw", "all")
	require.Equal(t, 50*usdc.Cent, payout.Amount)
	require.Equal(t, usdc.Amount(2000), payout.Charges)

	for _, name := range []string{"key.json", "settings.json", "payments.db"} {
		info, err := os.Stat(filepath.Join(os.Getenv("WAYFARE_HOME"), "wallet", name))
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, name)
	}
}

func TestAWalletSeesEachChargeBeforeItPaysIt(t *testing.T) {
	m := testmarket.New(t)
	m.SetGas(200 * usdc.Dollar)
	buyer := m.Buyer(usdc.Dollar)
	settleIn(t, m, buyer)
	quote := jsonOf[topUpQuote](t, 0, "wallet", "top-up", "1", "--dry-run")
	require.Equal(t, usdc.Amount(2_550), quote.Charge)
	jsonOf[walletLimits](t, 0, "wallet", "set", "--max-network-charge", "0.002")
	require.Contains(t, jsonOf[failure](t, 1, "wallet", "top-up", "1").Error, "network charge of $0.00255")
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
	jsonOf[walletLimits](t, 0, "wallet", "set", "--max-network-charge", "0.003")
	require.Equal(t, quote.Charge, jsonOf[wallet.Receipt](t, 0, "wallet", "top-up", "1").Charge)

	terms := jsonOf[api.PayoutTerms](t, 0, "wallet", "withdraw", "all", "--dry-run")
	require.Equal(t, quote.Added-3_508, terms.Received)
	require.Equal(t, &terms, jsonOf[walletStatus](t, 0, "wallet").Payout)
	require.Equal(t, usdc.Dollar, jsonOf[earningsReport](t, 0, "earnings").Payout.ToEarn)
	require.Contains(t, jsonOf[failure](t, 1, "wallet", "withdraw", "all", "--max-charge", "0.003").Error, "over your maximum")
	require.Contains(t, jsonOf[failure](t, 1, "wallet", "withdraw", "0.003").Error, "no more than its charge")
	require.Equal(t, terms.Charge, jsonOf[api.Payout](t, 0, "wallet", "withdraw", "all").Charges)
}

func TestResolveBuysASkillOnlyOnceAndOnlyIfItCanRunIt(t *testing.T) {
	m := testmarket.New(t)
	listing := m.List(m.Buyer(0), "Find stock in the shop")
	buyer := m.Buyer(usdc.Dollar)
	settleIn(t, m, buyer)
	require.Equal(t, resolve.CodeSkillChoice,
		jsonOf[resolve.Resolution](t, 3, "resolve", "shop stock", "--input", "colour=red").Code)
	unready := jsonOf[resolve.Resolution](t, 3, "resolve", "shop stock")
	require.Equal(t, replay.CodeMissingInput, unready.Code)
	require.Zero(t, unready.Cost.Install)

	bought := jsonOf[resolve.Resolution](t, 0, "resolve", "shop stock", "--input", "word=lamp")
	require.JSONEq(t, `[{"name":"lamp"}]`, string(bought.Result.Result))
	require.Equal(t, listing.Price, bought.Cost.Install)
	again := jsonOf[resolve.Resolution](t, 0, "resolve", "Shop  stock", "--input", "word=lamp")
	require.Equal(t, resolve.PathCache, again.Path)
	require.Zero(t, again.Cost.Total)

	// On another machine, the same wallet pays for the search alone.
	settleIn(t, m, buyer)
	require.Equal(t, usdc.Amount(1000),
		jsonOf[resolve.Resolution](t, 0, "resolve", "shop stock", "--input", "word=lamp").Cost.Total)
}
