package agent

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/capture"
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
	inspection, err := c.Inspect("goods")
	require.NoError(c.t, err)
	require.NotEmpty(c.t, inspection.Evidence)
	return inspection.Effect
}

func TestABoughtSearchByPostCostsOneAnswerForItsRequests(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	bought := source{Market: c.server.URL}
	require.NoError(t, c.install(c.searchByPost("Search the goods"), bought))
	_, err := c.StateEffect("goods", "", skill.SaysRead, ByModel)
	require.ErrorIs(t, err, ErrOnlyPerson)

	require.True(t, c.parked(callOf("goods", "rope")).MayBeRead)
	require.NoError(t, c.GrantAsRead("call"))
	result, err := c.Run(t.Context(), "goods", callOf("goods", "rope").Call)
	require.NoError(t, err)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Empty(t, result.Effects)

	require.NoError(t, c.install(c.searchByPost("Search the goods by word"), bought))
	require.Equal(t, effects.Reads, c.effectOfGoods(), "the requests are the same")
	moved := c.searchByPost("Search the goods")
	moved.Steps[0].Path += "2"
	require.NoError(t, c.install(moved, bought))
	require.Equal(t, effects.Unproven, c.effectOfGoods())
}

func TestOnlyThePersonOverrulesEvidenceAndOnlyWhatTheyWereShown(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	bought := source{Market: c.server.URL}
	require.NoError(t, c.install(c.search("goods", "Remove goods"), bought))
	for _, by := range []Speaker{ByModel, ByCommand} {
		_, err := c.StateEffect("goods", "", skill.SaysRead, by)
		require.ErrorIs(t, err, ErrOnlyPerson)
	}
	require.False(t, c.parked(callOf("goods", "rope")).MayBeRead)
	require.ErrorIs(t, c.GrantAsRead("call"), ErrInvalid)
	_, err := c.StateEffect("goods", "", skill.SaysRead, ByPerson)
	require.NoError(t, err)
	require.Equal(t, effects.Reads, c.effectOfGoods())

	require.NoError(t, c.install(c.ordering("goods", "Remove goods"), bought))
	require.Equal(t, effects.Writes, c.effectOfGoods(), "the seller's label is new evidence")
}

func TestAStatedWriteOutlastsLearningTheSkillAgain(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	require.NoError(t, c.install(c.search("goods", "Search the goods"), source{}))
	_, err := c.StateEffect("goods", "", skill.SaysWrite, ByModel)
	require.NoError(t, err)
	require.NoError(t, c.install(effects.WithStatement(c.search("goods", "Search the goods"), skill.Statement{Says: skill.SaysRead}), source{}))
	require.Equal(t, effects.Writes, c.effectOfGoods())
}

func TestASkillOfAnEarlierReleaseKeepsItsTeachersIntentAndNoSellers(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	for from, want := range map[source]effects.Effect{{}: effects.Reads, {Market: "m"}: effects.Unproven, {MendedFrom: "m"}: effects.Unproven} {
		require.NoError(t, c.install(c.searchByPost("Search the goods"), from))
		require.Equal(t, want, c.effectOfGoods(), from)
	}
}

func TestAMendDoesNotTakeASellersDescriptionForAnIntent(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	mend := c.searchByPost("Search the goods")
	effects.MarkTaughtEarlier(mend)
	require.True(t, effects.MayWrite(asMendOf(c.search("goods", "Search  the goods"), mend)))
}

func TestARenderedReadOpensNoAddressThatWrites(t *testing.T) {
	t.Parallel()
	steps := task{Steps: []capture.Step{{Action: capture.Goto, Value: "https://wiki.example/w/{page}?do={mode}#top"}}}
	require.Empty(t, steps.opensWrite(map[string]string{"page": "Delete_key", "mode": "show"}))
	require.NotEmpty(t, steps.opensWrite(map[string]string{"page": "delete", "mode": "show"}))
	require.NotEmpty(t, steps.opensWrite(map[string]string{"page": "Keys", "mode": "purge"}))
	require.NotEmpty(t, task{Start: "https://shop.example/artikel/loeschen?id=7"}.opensWrite(nil))
}
