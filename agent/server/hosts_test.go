package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestTheToolListIsShortAndHasNoListOfTypes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, path := range []string{"/mcp", "/v1/sites/" + s.siteName() + "/mcp"} {
		// The SDK's client would add members of its own to the list, so this asks without it.
		session := s.connect(path, "2025-06-18", nil).session.ID()
		status, text := s.rest("POST "+path, `{"jsonrpc":"2.0","id":"list","method":"tools/list"}`, func(r *http.Request) {
			r.Header.Set("Content-Type", "application/json")
			r.Header.Set("Accept", "application/json, text/event-stream")
			r.Header.Set("Mcp-Session-Id", session)
		})
		require.Equal(t, http.StatusOK, status, text)
		t.Logf("%s: %d characters", path, len(text))
		require.LessOrEqual(t, len(text), 16_000)
		require.NotContains(t, text, `"type":[`)
		require.Contains(t, text, `"type":"array"`)
	}
}

func TestAServerNameTooLongForCursorIsAProblem(t *testing.T) {
	t.Parallel()
	service := New(Parts{})
	problems, err := service.HostProblems("wayfare", "")
	require.NoError(t, err)
	require.Empty(t, problems)
	problems, err = service.HostProblems(strings.Repeat("w", 42), "")
	require.NoError(t, err)
	require.Len(t, problems, 1)
	require.Contains(t, problems[0], "credential_request")
}

func TestEachSkillHasAToolNameThatCursorTakes(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("list-the-open-issues-", 3)
	skills := []*skill.Skill{
		{Name: "find", ID: "0000000000000001"}, {Name: "resume", ID: "0000000000000002"},
		{Name: long + "a", ID: "0000000000000003"},
		{Name: long + "b", ID: "1000000000000004"}, {Name: long + "c", ID: "2000000000000004"},
	}
	for _, site := range []string{"a.org", "the-harbour-masters-office.co.uk"} {
		named := toolNames(site, skills)
		require.Len(t, named, len(skills))
		require.Same(t, skills[0], named["find"])
		require.NotContains(t, named, "resume")
		for name := range named {
			require.LessOrEqual(t, len("wayfare-"+site+":"+name), maxJoinedName, name)
		}
	}
}

func TestWhatDoesNotFitInAReplyCanBeReadOn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	long := strings.Repeat("rope", 3000)
	plan := item(s.order, long)
	plan["dry_run"] = true
	reply := use[struct {
		Status  replay.Status
		LeftOut leftOut `json:"left_out"`
	}](h, "run", plan)
	require.Equal(t, replay.Planned, reply.Status)
	require.Contains(t, reply.LeftOut.Members, "requests")

	var body strings.Builder
	for cursor := reply.LeftOut.Cursor; cursor != ""; {
		next := use[readOutput](h, "read_result", object{"cursor": cursor})
		if cursor = next.Cursor; next.At == "/requests/0/body" {
			var piece string
			require.NoError(t, json.Unmarshal(next.Value, &piece))
			body.WriteString(piece)
		}
	}
	require.Contains(t, body.String(), long)
}

func TestDiscoverPagesManySkillsWithoutLosingAny(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	const more = 24
	for i := range more {
		request := fmt.Sprintf(`"method":"GET","url":"%s/shelf-%c?q=rope"`, s.site.URL, 'a'+i)
		h.learn(fmt.Sprintf("Look on shelf %c", 'a'+i), "long rope", request, `[{"name":"long rope"}]`)
	}
	seen, pages := map[string]bool{}, 0
	for offset := 0; offset > 0 || pages == 0; pages++ {
		page := use[discoverOutput](h, "discover", object{"offset": offset})
		for _, candidate := range page.Candidates {
			seen[candidate.ID] = true
		}
		offset = page.NextOffset
	}
	require.Len(t, seen, more+2)
	require.Greater(t, pages, 1)
}

func TestAWrongArgumentIsToldInTheSchemasTerms(t *testing.T) {
	t.Parallel()
	h := newShop(t).connect("/mcp", "", nil)
	for want, arguments := range map[string]object{
		"pages must be a whole number, and not a JSON string": {"pages": "two"},
		"fields must be a list, and not a JSON string":        {"fields": "name"},
		"inputs must be an object, and not a JSON array":      {"inputs": []string{"rope"}},
		"an input is a string, a number, a boolean or a list": {"inputs": object{"item": object{}}},
		`unknown field "dryrun"`:                              {"dryrun": true},
	} {
		refusal := h.refusal("run", arguments)
		require.Contains(t, refusal, ": "+want)
		require.NotRegexp(t, `json:|Go |unmarshal|runOptions`, refusal)
	}
}
