package agent

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/teach"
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
