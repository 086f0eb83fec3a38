package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/identity"
)

func TestInstallPaysOnceAndTheSkillRuns(t *testing.T) {
	m := testmarket.New(t)
	listing, buyer := m.List(m.Buyer(0), "Find stock in the shop"), m.Buyer(usdc.Dollar)
	settleIn(t, m, buyer)
	bought := jsonOf[buy.Installation](t, 0, "install", listing.ID, "--max-price", listing.Price.String())
	require.Equal(t, listing.Price, bought.Paid)
	require.Equal(t, listing.Price, jsonOf[savings.Total](t, 0, "savings").InstallFees)
	require.Equal(t, m.URL, jsonOf[library.Inspection](t, 0, "inspect", bought.Candidate.ID).Market)
	require.JSONEq(t, `[{"name":"lamp"}]`, string(jsonOf[replay.Result](t, 0, "run", listing.ID, "--input", "word=lamp").Result))
	require.True(t, jsonOf[buy.Installation](t, 0, "install", listing.ID).AlreadyInstalled)

	// On another machine, the same wallet owns it.
	settleIn(t, m, buyer)
	again := jsonOf[buy.Installation](t, 0, "install", listing.ID, "--max-price", "0")
	require.False(t, again.AlreadyInstalled)
	require.True(t, again.Candidate.Installed)
	require.Empty(t, jsonOf[receiptList](t, 0, "wallet", "receipts").Receipts)
}

func TestARefusedInstallPaysNothing(t *testing.T) {
	m := testmarket.New(t)
	seller := m.Buyer(0)
	listing := m.List(seller, "Find stock in the shop")
	write := m.ShopSkill("Order stock")
	write.Write = true
	write.ID = identity.Derive(write)
	unverified := m.Review(seller, m.Submit(seller, write, api.PublishRequest{Unverified: true})).Skill
	settleIn(t, m, m.Buyer(usdc.Dollar))

	for _, most := range []usdc.Amount{0, listing.Price - 1} {
		require.Contains(t, jsonOf[failure](t, exitFailed, "install", listing.ID, "--max-price", most.String()).Error,
			"over your maximum")
	}
	require.Contains(t, jsonOf[failure](t, exitUsage, "install", listing.ID, "--max-price", "-1").Error, "not an amount")
	require.Contains(t, jsonOf[failure](t, exitUsage, "install", "Not an id").Error, "not a skill's id")
	require.Contains(t, jsonOf[failure](t, exitFailed, "install", "no-such-skill").Error, "no-such-skill")
	asked := jsonOf[replay.Result](t, exitInputRequired, "install", unverified)
	require.Equal(t, replay.CodeConfirmRequired, asked.Code)
	require.Regexp(t, `--confirm --max-price 0\.0*[1-9]`, asked.Next)
	jsonOf[walletLimits](t, 0, "wallet", "set", "--per-call-cap", (listing.Price - 1).String())
	require.Contains(t, jsonOf[failure](t, exitFailed, "install", listing.ID, "--max-price", "1").Error, "how to change the caps")
	require.Empty(t, jsonOf[receiptList](t, 0, "wallet", "receipts").Receipts)
	jsonOf[failure](t, exitFailed, "inspect", listing.ID)

	jsonOf[walletLimits](t, 0, "wallet", "set", "--per-call-cap", "1")
	require.Positive(t, jsonOf[buy.Installation](t, 0, "install", unverified, "--confirm").Paid)
}
