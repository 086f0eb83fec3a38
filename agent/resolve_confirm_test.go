package agent

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// listUnverified has a stranger publish a skill that the market cannot run.
func (c *chandlery) listUnverified(m *testmarket.Market, s *skill.Skill) string {
	seller := m.Buyer(0)
	verdict := m.Review(seller, m.Submit(seller, s, api.PublishRequest{Unverified: true}))
	require.Equal(c.t, api.SubmissionListed, verdict.State, verdict.Reason)
	return verdict.Skill
}

func TestConfirmingAPurchaseConfirmsNoRequestThatWasNeverShown(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	for kind, change := range map[string]func(*skill.Skill){
		"write": func(s *skill.Skill) { s.Write = true },
		"login": func(s *skill.Skill) { s.Steps[0].Headers = []skill.Pair{{Name: "X-Key", Value: "${vault.key}"}} },
	} {
		c := newChandlery(t)
		join(t, c.Agent, m)
		require.NoError(t, c.Vault.SetSecret(c.server.URL, "key", "plum-otter"))
		s := c.search("", "Find goods")
		change(s)
		s.ID = identity.Derive(s)
		call := callOf(c.listUnverified(m, s), "rope")
		call.Confirm = true
		bought := resolved(t, c.Agent, call)
		require.Positive(t, bought.Cost.Install, kind)
		require.Equal(t, replay.CodeConfirmRequired, bought.Code, kind)
		require.Zero(t, c.calls.Load(), kind)
		require.Equal(t, replay.Succeeded, resolved(t, c.Agent, call).Status, kind)
	}
}

func TestASearchNeverChoosesAWrite(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	purchase := callOf(c.listUnverified(m, c.ordering("", "Order goods from the chandlery")), "rope")
	purchase.Confirm, purchase.DryRun = true, true
	require.Equal(t, replay.Planned, resolved(t, c.Agent, purchase).Status)

	opposite := wanting("cancel order of goods from the chandlery", "rope")
	opposite.Confirm = true
	r := resolved(t, c.Agent, opposite)
	require.Zero(t, c.calls.Load())
	require.Positive(t, r.Cost.Search)
	require.Equal(t, resolve.CodeSkillChoice, r.Code)
	require.Equal(t, []string{purchase.Skill}, idsOf(r.Candidates))
}
