package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestAnOperatorListsGroundsAndVouchesForThem(t *testing.T) {
	m := testmarket.New(t)
	head := testmarket.ProductHead("Chandlery", "1.0", "")
	named, open := m.Install(head, "", "marlow"), m.Install(head, "", "quill")
	m.OfferGround(named)
	_, err := m.Own(open).AsSiteOwner().OfferGround(t.Context(), api.GroundOffer{Origin: open.Origin, SignIn: api.GroundSignIn{Kind: "none"}})
	require.NoError(t, err)
	run := func(want int, args ...string) string {
		t.Helper()
		code, stdout, stderr := wayfared(t, slices.Concat(args, []string{"--database-url", m.DB.Config().ConnString()})...)
		require.Equal(t, want, code, stderr)
		return stdout + stderr
	}
	require.Regexp(t, named.Origin+` +\S+ +false +0 +work`, run(0, "grounds", "list"))
	require.Contains(t, run(1, "grounds", "vouch", open.Origin), "give a reason")
	require.Contains(t, run(1, "grounds", "vouch", "https://nothing.example", "--reason", "None."), "no proving ground")

	vouched := run(0, "grounds", "vouch", open.Origin, "--reason", "We run it.")
	require.Regexp(t, open.Origin+` +\S+ +true +0 +none`, vouched)
	require.Regexp(t, named.Origin+` +\S+ +false`, vouched)
	require.Contains(t, run(0, "grounds", "list", "--json"), "true")
	require.NotContains(t, run(0, "grounds", "unvouch", open.Origin, "--reason", "It was sold."), "true")
	require.Regexp(t, `unvouch.ground `+open.Origin+` +It was sold\.`, run(0, "admin", "log"))
}
