package server

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/replay"
)

func TestAMisspeltFieldIsCorrectedWithoutCallingTheSiteAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	call := item(s.find, "everything")
	call["where"] = []string{"cheap"}
	require.Contains(t, h.refusal("run", call), "an operator")
	s.requireSeen(0)

	call["where"] = []string{"title contains 199"}
	failed := use[outcome](h, "run", call)
	require.Equal(t, replay.Failed, failed.Status)
	require.Contains(t, failed.Reason, "Its fields are: name, shelf")
	searches := s.searches
	read := use[readOutput](h, "read_result", object{
		"cursor": failed.Cursor, "where": []string{"name contains g 199"}, "sort": "-name", "limit": 1, "fields": []string{"name"},
	})
	require.JSONEq(t, `[{"name":"everything 1999"}]`, string(read.Value))
	require.Equal(t, &rows.Counts{Total: manyRows, Matched: 11, Shown: 1}, read.Rows)
	s.requireSeen(searches)
}

func TestAWrongQueryDoesNotMakeAWriteLookFailed(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	call := item(s.order, "tar")
	call["sort"] = "price"
	id := use[outcome](h, "run", call).Call
	require.NoError(t, s.agent.Approvals.Grant(id))
	sent := use[outcome](h, "resume", object{"call": id})
	require.Equal(t, replay.Succeeded, sent.Status)
	require.Contains(t, string(sent.Answer), "receipt for tar")
}
