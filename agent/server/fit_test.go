package server

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/replay"
)

func TestAModelChoosesAndRefusesSkillsAndIsToldWhichRan(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	call := object{"intent": "find old stock", "inputs": object{"item": "tar"}}
	asked := use[outcome](h, "run", call)
	require.Equal(t, resolve.CodeSkillChoice, asked.Code)
	s.requireSeen(0)

	next := asked.Candidates[0].Arguments
	chosen := use[outcome](h, "run", object{"intent": next.Intent, "skill": next.Skill, "inputs": call["inputs"]})
	want := &library.Used{
		Description: asked.Candidates[0].Description, Site: s.siteName(), Inputs: map[string]string{"item": "tar"},
	}
	require.Equal(t, want, chosen.Used)
	require.Equal(t, replay.Succeeded, use[outcome](h, "run", call).Status)
	require.Equal(t, want, fetch[library.Answer](s, "POST /v1/skills/"+s.find+"/run", tarBody).Used)
	s.requireSeen(3)

	call["not"] = []string{s.find}
	require.NotEqual(t, s.find, use[outcome](h, "run", call).Skill)
	elsewhere := item(s.find, "tar")
	elsewhere["url"] = "https://elsewhere.example"
	require.Equal(t, resolve.CodeOtherSite, use[outcome](h, "run", elsewhere).Code)
	s.requireSeen(3)
}
