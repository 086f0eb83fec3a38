package library

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestRunsThatWaitToBeSavedAreSeenButNeverOutliveTheirSkill(t *testing.T) {
	t.Parallel()
	server := New(home.New(t.TempDir()))
	otherProcess := New(home.New(server.home.Dir))
	release := server.home.Backlog.Hold()
	entry := NewEntry(&skill.Skill{ID: "shop"}, Source{})
	run := func() { server.Usages().NoteUse(entry, replay.Call{}, replay.Result{Status: replay.Succeeded}) }

	run()
	require.Equal(t, 1, otherProcess.Usages().Of(entry).Runs, "a first run is saved at once")
	run()
	run()
	require.Equal(t, 3, server.Usages().Of(entry).Runs)

	run()
	server.Usages().Change(entry, func(u *Usage) { u.Broken = "changed" })
	require.Equal(t, "changed", server.Usages().Of(entry).Broken, "an earlier success does not undo a later change")

	run()
	require.NoError(t, otherProcess.Discard(entry.Skill.ID))
	release()
	require.NoFileExists(t, server.Usages().path(entry.Skill.ID))
}
