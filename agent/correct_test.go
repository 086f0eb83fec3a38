package agent

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/replay"
)

func TestARenderedReadFollowsItsRenamedAndFixedInput(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", searchPage(`[{name: 'early ' + word, code: word.length * 7919}]`))
	browsed := readPage(t, a, teach.PageRequest{URL: site.url}).search("bean")
	require.Equal(t, replay.ViaRendered, browsed.Via)
	for _, c := range []struct {
		edit   correct.Edit
		inputs map[string]string
		want   string
	}{
		{correct.Edit{RenameInputs: map[string]string{"word": "seed"}}, map[string]string{"seed": "leek"}, "early leek"},
		{correct.Edit{MakeFixed: map[string]string{"seed": "kale"}}, nil, "early kale"},
	} {
		_, err := a.Teacher.Edit(t.Context(), browsed.Skill, c.edit, "")
		require.NoError(t, err)
		result, err := a.Runner.Run(t.Context(), browsed.Skill, replay.Call{Inputs: c.inputs})
		require.NoError(t, err)
		require.Contains(t, string(result.Result), c.want)
	}
}

func TestABoughtSkillKeepsItsCorrectionsWhenTheMarketUpdatesIt(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	require.Equal(t, id, resolved(t, c.Agent, wanting("chandlery goods", "rope")).Skill)
	bought, err := c.Library.Skill(id)
	require.NoError(t, err)
	_, err = c.Teacher.Edit(t.Context(), id, correct.Edit{
		RenameInputs: map[string]string{bought.Inputs[0].Name: "ware"}, RenameFields: map[string]string{"name": "title"},
	}, "")
	require.NoError(t, err)

	c.path.Store(new("/v2/goods"))
	c.list(m, id)
	for _, healed := range []string{resolve.PathMarket, ""} {
		r := resolved(t, c.Agent, resolve.Intent{Skill: id, Call: replay.Call{Inputs: map[string]string{"ware": "lamp"}}})
		require.Equal(t, healed, r.Healed, r.Reason)
		require.JSONEq(t, `[{"title":"polished brass storm lamp"}]`, string(r.Result.Result))
	}
	versions, err := c.Library.Versions(id)
	require.NoError(t, err)
	require.Equal(t, "updated from the market", versions[2].Change)
}
