package server

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/effects"
)

func TestAModelCanSayThatASkillWritesAndCannotTakeItBack(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	require.Contains(t, h.refusal("set_effect", object{"skill": s.order, "effect": "read"}), "only the person")
	require.Contains(t, h.refusal("set_effect", object{"skill": s.find, "effect": "maybe"}), `"read" or "write"`)
	require.Equal(t, effects.Writes, fetch[effectOutput](s, "POST /v1/skills/"+s.find+"/effect", `{"effect":"write"}`).Effect)
	require.Contains(t, h.refusal("set_effect", object{"skill": s.find, "effect": "read"}), "only the person")
	require.Equal(t, replay.CodeConfirmRequired, use[outcome](h, "run", item(s.find, "tar")).Code)
	require.Contains(t, use[inspectOutput](h, "inspect", object{"skill": s.find}).Evidence,
		"its user or teacher said that it writes")
	s.requireSeen(0)
}

func TestThePersonIsAskedOnceAboutAPostThatReads(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	asked := 0
	h := s.connect("/mcp", "", func(string) *mcp.ElicitResult {
		asked++
		return &mcp.ElicitResult{Action: "accept", Content: object{readsField: true}}
	})
	require.NoError(t, s.agent.Library.Forget(s.order))
	id := h.learn("Receipts", "receipt for rope",
		`"method":"POST","url":"`+s.site.URL+`/orders","postData":{"mimeType":"application/x-www-form-urlencoded","text":"q=rope"}`,
		`{"receipt":"receipt for rope"}`)
	for range 2 {
		require.Equal(t, replay.Succeeded, use[outcome](h, "run", item(id, "tar")).Status)
	}
	require.Equal(t, 1, asked)
}
