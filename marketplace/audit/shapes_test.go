package audit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	superuser "github.com/wayfare-market/wayfare/dev/tamper"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestTheAuditNamesAnAppendedEntryThatTheMarketCouldNotHaveBooked(t *testing.T) {
	t.Parallel()
	m, buyer := toppedUp(t)
	thief := m.Buyer(0).Address
	for range 3 {
		_, _, err := buyer.Search(t.Context(), api.SearchRequest{Query: "stock"}, api.AnyPrice)
		require.NoError(t, err)
	}
	var search string
	require.NoError(t, m.DB.QueryRow(t.Context(), `SELECT min(key) FROM ledger_entries WHERE kind = 'search'`).Scan(&search))
	price := m.InBook(accounts.SearchRevenue) / 3
	victim, loot := accounts.Balance.Of(buyer.Address), accounts.Balance.Of(thief)

	const unfounded = "that the market's records bear out"
	forgeries := []struct {
		key, kind string
		from, to  ledger.Account
		want      string
	}{
		{"gift:1", "gift", victim, loot, `is of the kind "gift"`},
		{"gift:2", "search", victim, accounts.SearchRevenue, "has a key that no search has"},
		{"purchase:1", "top-up", victim, loot, "which no top-up does"},
		{"purchase:2", "stake", victim, accounts.Stake.Of(thief), "which no stake does"},
		{"purchase:3", "site-fee", victim, accounts.Earnings.Of(thief), unfounded},
		{"purchase:4", "install", victim, accounts.InstallRevenue, unfounded},
		{"refund:" + strings.TrimPrefix(search, "purchase:"), "refund", accounts.SearchRevenue, loot, unfounded},
		{"refund:1", "refund", accounts.SearchRevenue, victim, unfounded},
		{"payout:1", "payout-request", victim, accounts.PayoutsInFlight, unfounded},
		{"payout-return:1", "payout-return", accounts.PayoutsInFlight, loot, unfounded},
		{"stray:1", "stray-loss", victim, accounts.Treasury, unfounded},
		{"deposit:1", "deposit", accounts.Treasury, loot, unfounded},
		{"cold:1", "sweep", accounts.Cold, accounts.Treasury, unfounded},
	}
	for _, f := range forgeries {
		_, err := ledger.NewWriter(m.DB).Post(t.Context(),
			ledger.Entry{Key: f.key, Kind: f.kind, Postings: []ledger.Posting{{From: f.from, To: f.to, Amount: price}}}, nil)
		require.NoError(t, err)
	}
	// The signer sees only hashes, and signs these like any others.
	m.ExtendLog()
	found := findings(t, m)
	for _, f := range forgeries {
		require.Regexp(t, "entry "+f.key+" .*"+f.want, found)
	}
}

func TestTheAuditNamesMoneyThatWentToAnotherWalletBeforeItWasLogged(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer, seller, thief := m.Buyer(2*usdc.Dollar), m.Buyer(0), m.Buyer(0).Address
	_, err := buyer.TopUp(t.Context(), usdc.Dollar)
	require.NoError(t, err)
	m.Earn(buyer.Address, seller.Address, usdc.Cent)
	m.RequireReconciled()
	tamper(t, m, `UPDATE ledger_postings SET to_account = $1 WHERE to_account = $2`+superuser.CoverUp,
		string(accounts.Earnings.Of(thief)), string(accounts.Earnings.Of(seller.Address)))
	require.Contains(t, findings(t, m), "is no site-fee that the market's records bear out")
}
