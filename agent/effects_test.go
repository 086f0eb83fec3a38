package agent

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

func (c *chandlery) searchByPost(description string) *skill.Skill {
	s := c.search("goods", description)
	s.Steps[0].Method = http.MethodPost
	return s
}

func (c *chandlery) effectOfGoods() effects.Effect {
	c.t.Helper()
	inspection, err := c.Library.Inspect("goods")
	require.NoError(c.t, err)
	require.NotEmpty(c.t, inspection.Evidence)
	return inspection.Effect
}

func TestABoughtSearchByPostCostsOneAnswerForItsRequests(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	bought := library.Source{Market: c.server.URL}
	require.NoError(t, c.Library.Install(c.searchByPost("Search the goods"), bought))
	_, err := c.Library.StateEffect("goods", "", skill.SaysRead, library.ByModel)
	require.ErrorIs(t, err, library.ErrOnlyPerson)

	require.True(t, c.parked(callOf("goods", "rope")).MayBeRead)
	require.NoError(t, c.Approvals.GrantAsRead("call"))
	result, err := c.Runner.Run(t.Context(), "goods", callOf("goods", "rope").Call)
	require.NoError(t, err)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Empty(t, result.Effects)

	require.NoError(t, c.Library.Install(c.searchByPost("Search the goods by word"), bought))
	require.Equal(t, effects.Reads, c.effectOfGoods(), "the requests are the same")
	moved := c.searchByPost("Search the goods")
	moved.Steps[0].Path += "2"
	require.NoError(t, c.Library.Install(moved, bought))
	require.Equal(t, effects.Unproven, c.effectOfGoods())
}

func TestOnlyThePersonOverrulesEvidenceAndOnlyWhatTheyWereShown(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	bought := library.Source{Market: c.server.URL}
	require.NoError(t, c.Library.Install(c.search("goods", "Remove goods"), bought))
	for _, by := range []library.Speaker{library.ByModel, library.ByCommand} {
		_, err := c.Library.StateEffect("goods", "", skill.SaysRead, by)
		require.ErrorIs(t, err, library.ErrOnlyPerson)
	}
	require.False(t, c.parked(callOf("goods", "rope")).MayBeRead)
	require.ErrorIs(t, c.Approvals.GrantAsRead("call"), home.ErrInvalid)
	_, err := c.Library.StateEffect("goods", "", skill.SaysRead, library.ByPerson)
	require.NoError(t, err)
	require.Equal(t, effects.Reads, c.effectOfGoods())

	require.NoError(t, c.Library.Install(c.ordering("goods", "Remove goods"), bought))
	require.Equal(t, effects.Writes, c.effectOfGoods(), "the seller's label is new evidence")
}

func TestAStatedWriteOutlastsLearningTheSkillAgain(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	require.NoError(t, c.Library.Install(c.search("goods", "Search the goods"), library.Source{}))
	_, err := c.Library.StateEffect("goods", "", skill.SaysWrite, library.ByModel)
	require.NoError(t, err)
	require.NoError(t, c.Library.Install(effects.WithStatement(c.search("goods", "Search the goods"),
		skill.Statement{Says: skill.SaysRead}), library.Source{}))
	require.Equal(t, effects.Writes, c.effectOfGoods())
}

func TestASkillOfAnEarlierReleaseKeepsItsTeachersIntentAndNoSellers(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	for from, want := range map[library.Source]effects.Effect{
		{}: effects.Reads, {Market: "m"}: effects.Unproven, {MendedFrom: "m"}: effects.Unproven,
	} {
		require.NoError(t, c.Library.Install(c.searchByPost("Search the goods"), from))
		require.Equal(t, want, c.effectOfGoods(), from)
	}
}

func TestARepairDoesNotTakeASellersDescriptionForAnIntent(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	repair := c.searchByPost("Search the goods")
	effects.MarkTaughtEarlier(repair)
	require.True(t, effects.MayWrite(library.AsRepairOf(c.search("goods", "Search  the goods"), repair)))
}
