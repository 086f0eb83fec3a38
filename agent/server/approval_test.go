package server

import (
	"context"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

func TestOnlyThePersonsTickSendsAWrite(t *testing.T) {
	t.Parallel()
	for _, version := range []string{withSession, sessionless} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			order := func(name string, answer mcp.ElicitResult) outcome {
				questions := make(chan string, 10)
				h := s.connect("/mcp", version, func(question string) *mcp.ElicitResult {
					questions <- question
					return &answer
				})
				o := use[outcome](h, "run", item(s.order, name))
				require.Len(t, questions, 1)
				require.Contains(t, <-questions, "POST "+s.site.URL+"/orders")
				return o
			}
			require.Equal(t, replay.Cancelled, order("declined", mcp.ElicitResult{Action: "decline"}).Status)
			require.Equal(t, replay.Cancelled, order("unticked", mcp.ElicitResult{Action: "accept", Content: object{}}).Status)
			require.Contains(t, order("dismissed", mcp.ElicitResult{Action: "cancel"}).Next.String(), "wayfare approve")
			require.Equal(t, replay.Succeeded,
				order("tar", mcp.ElicitResult{Action: "accept", Content: object{approveField: true}}).Status)
			s.requireSeen(0, "tar")
		})
	}
}

func TestNoArgumentApprovesAWriteOrRaisesALimit(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	paused := use[outcome](h, "run", item(s.order, "tar"))
	for _, name := range []string{
		"confirm", "approve", "requestState", "inputResponses", "rediscovery_cost", "expected_uses", "caps",
	} {
		for tool, arguments := range map[string]object{
			"run": item(s.order, "tar"), "resume": {"call": paused.Call}, "usage": {},
		} {
			arguments[name] = true
			require.Contains(t, h.refusal(tool, arguments), "unknown field", name)
		}
	}
	require.Equal(t, paused.Call, use[outcome](h, "resume", object{"call": paused.Call}).Call)
	s.requireSeen(0)
}

func TestAnApprovalIsForOneSendOfTheInputsShown(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	first := use[outcome](h, "run", item(s.order, "tar"))
	require.NoError(t, s.agent.Approvals.Grant(first.Call))
	swapped := use[outcome](h, "resume", object{"call": first.Call, "inputs": object{"item": "gold"}})
	require.Equal(t, replay.CodeConfirmRequired, swapped.Code)
	s.requireSeen(0)

	require.NoError(t, s.agent.Approvals.Grant(swapped.Call))
	// The approval outlives its server.
	s.start()
	answers := make([]string, 8)
	var resuming sync.WaitGroup
	for i := range answers {
		resuming.Go(func() { _, answers[i] = s.rest("POST /v1/calls/"+swapped.Call+"/resume", "") })
	}
	resuming.Wait()
	for _, answer := range answers {
		require.Contains(t, answer, "receipt for gold")
	}
	require.Contains(t, h.refusal("resume", object{"call": swapped.Call}), "it may have run")
	s.requireSeen(0, "gold")
}

func TestACancelledCallCannotBeApproved(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	id := use[outcome](h, "run", item(s.order, "tar")).Call
	require.Equal(t, replay.Cancelled, use[outcome](h, "cancel", object{"call": id}).Status)
	require.Error(t, s.agent.Approvals.Grant(id))
	require.Equal(t, replay.Cancelled, use[outcome](h, "resume", object{"call": id}).Status)
	s.requireSeen(0)
}

func TestAnApprovedWriteFinishesThoughItsCallerLeaves(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	id := use[outcome](h, "run", item(s.order, "slow")).Call
	require.NoError(t, s.agent.Approvals.Grant(id))
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		<-s.arrived
		leave()
	}()
	left, err := s.service.runs.resume(ctx, resumeInput{callInput: callInput{id}})
	require.NoError(t, err, "an error would be shown as a call that did nothing")
	require.Equal(t, running, left.Status)
	close(s.letGo)
	require.Equal(t, replay.Succeeded, use[outcome](h, "resume", object{"call": id}).Status)
	s.requireSeen(0, "slow")
}
