package server

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

// briefMembers calls a tool whose reply must be text alone.
func briefMembers(h *host, tool string, arguments object) []string {
	h.t.Helper()
	result, text := h.try(tool, arguments)
	require.Nil(h.t, result.StructuredContent, text)
	var members map[string]json.RawMessage
	require.NoError(h.t, json.Unmarshal([]byte(text), &members))
	require.JSONEq(h.t, `"succeeded"`, string(members["status"]))
	return slices.Sorted(maps.Keys(members))
}

func briefItem(skill, name string) object {
	call := item(skill, name)
	call["brief"] = true
	return call
}

func TestABriefSuccessHasOnlyWhatSaysSomething(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	least := []string{"result", "status", "untrusted"}
	require.Equal(t, least, briefMembers(h, "run", briefItem(s.find, "tar")))
	require.Equal(t, least, briefMembers(h, "run_many", briefItem(s.find, "tar")))
	require.Subset(t, briefMembers(h, "run", briefItem(s.find, "everything")), []string{"cursor", "next"})

	// A question is whole, and the success after it is brief.
	for _, tool := range []string{"run", "run_many"} {
		asked := use[outcome](h, tool, briefItem(s.order, "tar"))
		require.Equal(t, replay.CodeConfirmRequired, asked.Code)
		require.NoError(t, s.agent.Approvals.Grant(asked.Call))
		require.Equal(t, least, briefMembers(h, "resume", object{"call": asked.Call}), tool)

		planned := briefItem(s.order, "tar")
		planned["dry_run"] = true
		require.NotEmpty(t, use[outcome](h, tool, planned).Reason, "a dry run must not pass for a write")
	}
}

func TestABriefReplyStillTellsOfFeesAndOfAnotherSkill(t *testing.T) {
	t.Parallel()
	o := stoppedAs(replay.Succeeded, "the outcome check passed")
	o.brevity = brevity{wanted: true, named: "broken"}
	o.Skill, o.Healed, o.Via, o.Cost.Total, o.More = "mended", "market", "rendered", 1, true
	members, err := o.briefly()
	require.NoError(t, err)
	require.Equal(t, []string{"cost", "healed", "more", "skill", "status", "untrusted", "via"}, slices.Sorted(maps.Keys(members)))
}
