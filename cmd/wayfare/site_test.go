package main

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestAnOwnerClaimsASiteIsPaidAndDelists(t *testing.T) {
	const site = "example.com"
	m := testmarket.New(t)
	owner := m.Buyer(0)
	settleIn(t, m, owner)
	proof := jsonOf[api.Claim](t, 0, "site", "claim", site).Proof
	require.Contains(t, jsonOf[failure](t, 1, "site", "verify", site).Error, "has no TXT record")
	require.Contains(t, jsonOf[failure](t, 1, "site", "fee", site, "0.002").Error, "unproven")
	m.DNS.Set(proof.Location, proof.Line)
	require.Equal(t, api.ClaimProven, jsonOf[api.Claim](t, 0, "site", "verify", site).State)
	require.Equal(t, usdc.Amount(2000), jsonOf[api.Claim](t, 0, "site", "fee", site, "$0.002").Fee)
	require.Contains(t, jsonOf[failure](t, 1, "site", "fee", site, "0", "--skill", "").Error, "--skill is empty")

	_, _, err := m.Buyer(usdc.Dollar).PaySiteFee(t.Context(), api.SiteFeeRequest{
		Run: rand.Text(), Skill: "example-com-0123456789abcdef", Origin: "https://" + site, Payee: owner.Address.String(),
		Fee: 2000,
	})
	require.NoError(t, err)
	require.Equal(t, api.Takings{Runs: 1, Income: 2000}, jsonOf[siteReport](t, 0, "site", "show", site).Income.Takings)
	require.Equal(t, usdc.Amount(2000), jsonOf[api.Earnings](t, 0, "earnings").Due)

	jsonOf[api.Claim](t, 0, "site", "delist", site)
	require.True(t, jsonOf[api.Claims](t, 0, "site", "show").Claims[0].Delisted)
	require.False(t, jsonOf[api.Claim](t, 0, "site", "relist", site).Delisted)
}
