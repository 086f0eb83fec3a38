package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/dev/notesite"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestAnOwnerOffersAGroundAndAWriteIsVerifiedThere(t *testing.T) {
	m, site := testmarket.New(t), notesite.New()
	defer site.Close()
	require.NoError(t, m.StartJobs(t.Context()))
	owner := m.Buyer(0)
	settleIn(t, m, owner)
	site.Do(func() { site.Proof = m.ProofLine(owner) })
	jsonOf[api.Claim](t, 0, "site", "verify", site.URL)
	require.Contains(t, jsonOf[failure](t, 1, "site", "ground", "offer", site.URL).Error, "four lines")

	var logins string
	for _, login := range notesite.Logins {
		logins += login.Username + "\r\n" + login.Password + "\r\n"
	}
	var out bytes.Buffer
	require.Zero(t, execute(t.Context(), []string{"site", "ground", "offer", site.URL}, strings.NewReader(logins), &out, &out), out.String())
	require.Contains(t, out.String(), "is a proving ground, which nobody vouches for")
	require.NotContains(t, out.String(), notesite.Logins[0].Username)

	write := site.AddNote()
	a, err := agent.Open(os.Getenv("WAYFARE_HOME"))
	require.NoError(t, err)
	require.NoError(t, a.Library.Install(write, library.Source{Market: m.URL}))
	require.Contains(t, jsonOf[failure](t, 1, "publish", write.ID, "--gone").Error, "--read-back")
	listed := jsonOf[api.Submission](t, 0, "publish", write.ID, "--probe", "title={fresh}", "--read-back", "/notes")
	require.Equal(t, &api.ListedGround{Origin: site.URL}, listed.Listing.Ground)

	require.Len(t, jsonOf[api.Grounds](t, 0, "site", "ground", "list").Grounds, 1)
	require.Empty(t, jsonOf[api.Grounds](t, 0, "site", "ground", "withdraw", site.URL).Grounds)
}
