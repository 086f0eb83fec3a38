package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
)

func TestEveryPageIsAccessibleWithDataAndWithout(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	require.NoError(t, w.Admins.Grant(t.Context(), w.self.Address, operator))
	empty := webtest.New(t)
	full, bare := w.Browser(w.self.Buyer), empty.Browser(empty.Admin())
	name := strings.NewReplacer("GET /{$}", "start", "GET /", "", "/", "-", "{", "", "}", "")
	for _, u := range w.uses() {
		if !u.isPage() || u.status != 0 || strings.HasSuffix(u.pattern, ".csv") {
			continue
		}
		full.Go(u.path())
		full.Audit(name.Replace(u.pattern))
		if u.wildcard+u.more == "" {
			bare.Go(u.path())
			bare.Audit("empty-" + name.Replace(u.pattern))
		}
	}
	full.Go("/skills/none")
	full.SeeRefusal("none")
	full.Audit("error")
}

func TestAVisitorFindsASkillAndHowToInstallIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	tab := w.Browser(nil)
	tab.Go("/")
	tab.Press("Sites")
	tab.Press(w.self.skill.Site)
	tab.See("Find stock in the shop")
	tab.Fill("State", "disabled")
	tab.Press("Show")
	tab.See("Nothing is listed")
	tab.Go("/skills?site=" + w.peer.skill.Site)
	tab.Press("find-stock")
	tab.See(webtest.Hostile)
	tab.See("wayfare install " + w.peer.skill.ID)
	tab.Press("Search")
	tab.See("wayfare console")
}

func TestAnAgentsOwnerSearchesAndManagesKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	funds := func() usdc.Amount { return must(accounts.FundsOf(t.Context(), w.DB, w.self.Address))(t).Total() }
	before, fee := funds(), must(w.self.Fees(t.Context()))(t).Search
	tab := w.Browser(w.self.Buyer)
	tab.Press("Search")
	tab.Fill("Intent", "lamps for sale")
	tab.Press("Search for " + fee.String())
	tab.See("List the lamps")
	tab.Audit("search-results")
	require.Equal(t, before-fee, funds())

	tab.Press("API keys")
	tab.Fill("Name", "nightly")
	tab.Fill("Cap per day, in dollars", "lots")
	tab.Press("Make the key")
	tab.SeeRefusal("Daily cap")
	tab.Fill("Cap per day, in dollars", "2.50")
	tab.Press("Make the key")
	tab.See("Copy the key now")
	require.False(t, tab.Page.MustHas("[name=daily_cap]"), "a second press would overwrite the secret")
	tab.Audit("new-key")
	tab.Press("Done")
	tab.See("$2.50")
	tab.Press("Revoke")
	tab.Press("Revoke this key")
	tab.See("The key is revoked.")
	require.Len(t, must(w.self.Keys(t.Context()))(t).Keys, 1)
}

func TestAContributorFollowsEarningsToTheirLinesAndWithdrawsASubmission(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	tab := w.Browser(w.self.Buyer)
	tab.Go("/earnings")
	tab.Press("find-stock")
	tab.See("/stock")
	tab.Press("Paid out")
	tab.See(w.paidSignature()[:6])
	tab.Press("Submissions")
	tab.Press("Withdraw")
	tab.Press("Withdraw this submission")
	tab.See("withdrawn")
	tab.Press("Wanted sites")
	tab.See("wanted.example")
}

func TestASiteOwnerIsToldWhatTheProofLacksAndThenSetsTerms(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	owner := c.Buyer(0)
	tab := c.Browser(owner)
	tab.Press("Claims")
	tab.Fill("Domain or origin", "maps.example")
	tab.Press("Continue")
	tab.See(c.ProofLine(owner))
	tab.Press("Check the proof")
	tab.See("A new DNS record can take")
	c.DNS.Set("maps.example", c.ProofLine(c.Buyer(0)))
	tab.Press("Check the proof")
	tab.See("Publish this wallet's line")
	tab.Audit("claim-unproven")
	c.DNS.Set("maps.example", c.ProofLine(owner))
	tab.Press("Check the proof")
	tab.See("The proof was found.")
	tab.Fill("Dollars for each call", "0.003")
	tab.Press("Set the fee")
	tab.See("The fee is set.")
	tab.Press("Delist")
	tab.Press("Delist the site's skills")
	tab.See("out of the market")
	claim := must(owner.AsSiteOwner().Claim(t.Context(), "maps.example"))(t)
	require.Equal(t, usdc.Amount(3000), claim.Fee)
	require.True(t, claim.Delisted)
}

func TestAnAdminGoesFromANumberToItsPaymentAndRunsTheMarket(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	tab := w.Browser(w.admin)
	act := func(reveal, button, outcome string) {
		t.Helper()
		if reveal != "" {
			tab.Press(reveal)
		}
		tab.Fill("Reason", "Walking: "+button)
		tab.Press(button)
		tab.See(outcome)
	}
	tab.Press("Overview")
	tab.Press("Revenue")
	tab.Press("Revenue from installs")
	tab.Press("install")
	tab.See("delivered")
	act("Refund this purchase", "Book the refund", "Entry: refund")

	tab.Press("Overview")
	tab.Press("Look into it")
	tab.Press("Assign it")
	tab.Fill("Owner", w.peer.Address.String())
	act("", "Assign the deposit", "The deposit has its owner.")

	tab.Press("Payouts")
	act("Freeze payouts", "Freeze now", "Payouts are frozen: Walking: Freeze now.")
	act("Resume payouts", "Resume now", "Payouts are going out.")

	tab.Press("Policy")
	tab.Fill("search_fee", "0.004")
	act("", "Save as the next version", "Version 2 is in force.")
	require.Equal(t, []string{"search_fee"}, changedKeys(t, w))

	tab.Press("Moderation")
	tab.Press("find-stock")
	tab.Fill("Order", "take-down")
	// The form's own help says "taken down" too, so only the log shows that the next page has come.
	act("", "Carry it out", "Walking: Carry it out")
	tab.See("taken down")

	tab.Press("Jobs")
	act("Retry", "Run it now", "No job has failed.")
	tab.Press("Log")
	for _, button := range []string{"Book the refund", "Assign the deposit", "Freeze now", "Resume now", "Save as",
		"Carry it out", "Run it now"} {
		tab.See("Walking: " + button)
	}
	tab.Audit("admin-log-after")
	w.RequireReconciled()
}
