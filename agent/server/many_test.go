package server

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/replay"
)

func eachItem(skill string, names ...string) object {
	var each []object
	for _, name := range names {
		each = append(each, object{"item": name})
	}
	return object{"skill": skill, "each": each}
}

func TestASavedChainAsksOnceForTheWritesThatItFinds(t *testing.T) {
	t.Parallel()
	for _, version := range []string{withSession, sessionless} {
		s := newShop(t)
		questions := make(chan string, 10)
		h := s.connect("/mcp", version, func(question string) *mcp.ElicitResult {
			questions <- question
			return &mcp.ElicitResult{Action: "accept", Content: object{approveField: true}}
		})
		steps := []object{{"skill": s.find}, {"skill": s.order, "from": object{"item": "name"}}}
		require.Equal(t, replay.Succeeded, use[outcome](h, "run_many", object{"steps": steps, "save_as": "restock"}).Status)
		require.Contains(t, string(use[outcome](h, "run_many", nil).Answer), `"name":"restock"`)
		s.requireSeen(0)

		o := use[outcome](h, "run_many", object{"chain": "restock", "each": []object{{"item": "tar"}, {"item": "oar"}}})
		require.Equal(t, map[replay.Status]int{replay.Succeeded: 4}, o.Counts, o.Reason)
		require.Contains(t, string(o.Answer), "receipt for long oar")
		require.Len(t, questions, 1)
		require.Regexp(t, `(?s)"long tar".*"long oar"`, <-questions)
		require.Equal(t, []string{"long tar", "long oar"}, s.ordered)

		require.JSONEq(t, "[]", string(use[outcome](h, "run_many", object{"forget": "restock"}).Answer))
		status, _ := s.rest("POST /v1/batches", `{"chain": "restock"}`)
		require.Equal(t, http.StatusNotFound, status)
	}
}

func TestOnlyThePersonSendsABatchAndAnotherServerCanResumeIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	declining := s.connect("/mcp", "", func(string) *mcp.ElicitResult { return &mcp.ElicitResult{Action: "decline"} })
	require.Equal(t, replay.Cancelled, use[outcome](declining, "run_many", eachItem(s.order, "gold")).Status)
	h, list := s.connect("/mcp", "", nil), eachItem(s.order, "tar", "oar")
	paused := use[outcome](h, "run_many", list)
	require.Contains(t, paused.Next.String(), "wayfare approve "+paused.Call)
	require.Equal(t, paused.Call, use[outcome](h, "resume", object{"call": paused.Call}).Call)
	list["confirm"] = true
	require.Contains(t, h.refusal("run_many", list), "unknown field")
	s.requireSeen(0)

	require.NoError(t, s.agent.Approvals.Grant(paused.Call))
	s.start()
	require.Equal(t, replay.Succeeded, fetch[outcome](s, "POST /v1/calls/"+paused.Call+"/resume", "").Status)
	require.Equal(t, replay.Succeeded, use[outcome](h, "resume", object{"call": paused.Call}).Status)
	s.requireSeen(0, "tar", "oar")
}

func TestARunningBatchTellsItsProgressAndKeepsItsResultsWhenCancelled(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	told := make(chan string, 10)
	ctx := context.WithValue(t.Context(), progressKey{}, progress(func(_, _ int, message string) { told <- message }))
	o, err := s.service.runs.runMany(t.Context(), manyInput{
		Skill: s.find, Each: []manyValues{{"item": "tar"}, {"item": "slow"}}, Wait: new(uint32),
	})
	require.NoError(t, err)
	require.Equal(t, running, o.Status)
	go func() { _, _ = s.service.runs.resume(ctx, resumeInput{callInput: callInput{o.Call}}) }()
	require.Equal(t, "1 of 2 calls are done", <-told)
	<-s.arrived

	var results []batch.Result
	require.NoError(t, json.Unmarshal(fetch[outcome](s, "POST /v1/calls/"+o.Call+"/cancel", "").Answer, &results))
	require.Equal(t, []replay.Status{replay.Succeeded, replay.Cancelled}, []replay.Status{results[0].Status, results[1].Status})
}
