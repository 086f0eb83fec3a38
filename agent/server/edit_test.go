package server

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
)

func TestASkillIsCorrectedOverMCPAndStaysSoWhenItIsMended(t *testing.T) {
	t.Parallel()
	s, n := newShop(t), newNursery(t)
	h := s.connect("/mcp", "", nil)
	finish := submit(h, use[teach.Page](h, "browse_open", object{"url": n.url}).Session, "bean")
	finish["description"], finish["try"] = "Search the plants", object{"word": "leek"}
	id := use[finishOutput](h, "browse_finish", finish).Learned.ID
	require.Contains(t, h.refusal("edit_skill", object{"skill": id, "answer": "Nowhere Nursery"}), "holds that text")
	require.Contains(t, h.refusal("edit_skill", object{"skill": id, "answer": "late bean L431"}), "already gives")

	use[editOutput](h, "edit_skill", object{"skill": id, "rename_inputs": object{"word": "plant"}})
	edited := use[editOutput](h, "edit_skill", object{
		"skill": id, "answer": "Hollyhock Farm", "rename_fields": object{"grower": "farm"}, "make_input": object{"region": "area"},
		"description": "Find the growers of a plant",
	})
	require.Equal(t, 3, edited.Version)
	require.Equal(t, []string{"farm", "grows"}, edited.ResultFields)
	require.Empty(t, edited.Fixed)
	const growers = `[{"farm":"Hollyhock Farm","grows":"kale of the south"},{"farm":"Teasel Yard","grows":"wild kale"}]`
	call := object{"skill": id, "inputs": object{"plant": "kale", "area": "south"}}
	require.JSONEq(t, growers, string(use[outcome](h, "run", call).Answer))

	n.mu.Lock()
	n.api = "/api/v2/plants"
	n.mu.Unlock()
	mended := use[outcome](h, "run", call)
	require.JSONEq(t, growers, string(mended.Answer), "%+v", mended)
	shown := use[editOutput](h, "edit_skill", object{"skill": id})
	require.Equal(t, "GET /api/v2/plants", shown.Request)
	require.Equal(t, edited.Description, shown.Description)
	require.JSONEq(t, growers, string(use[outcome](h, "run", call).Answer))

	// The recording is now out of date, and must not bring the old route back.
	back := use[editOutput](h, "edit_skill", object{"skill": id, "answer": "late kale L431"})
	require.Equal(t, []string{"code", "nm"}, back.ResultFields)
	require.Equal(t, shown.Request, back.Request)
	use[editOutput](h, "edit_skill", object{"skill": id, "undo": true})

	finish = submit(h, use[teach.Page](h, "browse_open", object{"url": n.url}).Session, "chard")
	finish["description"], finish["inputs"] = "Find the growers of a plant", object{"plant": "chard"}
	require.Equal(t, id, use[finishOutput](h, "browse_finish", finish).Learned.ID)
	require.JSONEq(t, growers, string(use[outcome](h, "run", call).Answer))
}

func TestAnotherAnswerIsChosenWithoutARecordingAndUndone(t *testing.T) {
	t.Parallel()
	s, n := newShop(t), newNursery(t)
	h := s.connect("/mcp", "", nil)
	id := h.learn("List the open plants", "early rope E407", `"method":"GET","url":"`+n.url+`/api/open?q=rope"`,
		`{"plants":[{"nm":"early rope","code":"E407"},{"nm":"late rope","code":"L431"}],"growers":[]}`)
	require.Contains(t, h.refusal("edit_skill", object{"skill": id, "answer": "Teasel Yard"}), "run it once")
	first := use[outcome](h, "run", item(id, "kale"))
	require.Equal(t, replay.Succeeded, first.Status)

	use[editOutput](h, "edit_skill", object{"skill": id, "answer": "Teasel Yard", "make_fixed": object{"item": "sea kale"}})
	require.Contains(t, string(use[outcome](h, "run", object{"skill": id}).Answer), `"wild sea kale"`)
	require.Contains(t, h.refusal("edit_skill", object{"skill": id, "undo": true, "description": "x"}), "alone")
	use[editOutput](h, "edit_skill", object{"skill": id, "undo": true})
	require.JSONEq(t, string(first.Answer), string(use[outcome](h, "run", item(id, "kale")).Answer))
}

func TestAWriteStillAsksAfterItIsDescribedAsARead(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	use[editOutput](h, "edit_skill", object{"skill": s.order, "description": "Search the receipts"})
	require.Equal(t, replay.CodeConfirmRequired, use[outcome](h, "run", item(s.order, "tar")).Code)
	s.requireSeen(0)
}
