package batch_test

import (
	"bytes"
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/replay"
)

func TestAListOfWritesIsApprovedOnceAndSentOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	asked := s.start(over("a-order", "rope", "422", "500", "rope", "tar\n5. gold"))
	require.Contains(t, asked.Question.Question, "the 5 changes below")
	require.Contains(t, asked.Question.Question, "the same as number 1")
	require.NotContains(t, asked.Question.Question, "\n5. gold")
	require.Equal(t, asked.Call, s.resume(asked.Call).Call)
	_, err := s.agent.Batches.Resume(t.Context(), asked.Call, batch.Caller{Folder: ".", Confirm: true})
	require.ErrorContains(t, err, "an agent began this batch")
	require.Empty(t, s.seen)

	sent := s.approve(asked)
	require.Equal(t, replay.OutcomeUnknown, sent.Status)
	require.Equal(t, "succeeded failed outcome_unknown succeeded", statuses(batch.Report{Results: sent.Results[:4]}))
	require.Equal(t, statuses(sent), statuses(s.resume(asked.Call)))
	require.Equal(t, []string{"rope", "422", "500", "rope", "tar\n5. gold"}, s.requests("order"))
}

func TestARefusedListIsNeverSent(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	denied, cancelled := s.start(over("a-order", "rope")), s.start(over("a-order", "tar"))
	require.NoError(t, s.agent.Approvals.Deny(denied.Call))
	require.NoError(t, s.agent.Approvals.Grant(cancelled.Call))
	_, err := s.agent.Batches.Cancel(t.Context(), cancelled.Call)
	require.NoError(t, err)
	for _, call := range []string{denied.Call, cancelled.Call} {
		require.Equal(t, replay.Cancelled, s.resume(call).Status)
	}
	require.Empty(t, s.seen)
}

func TestWritesThatAChainFindsAreAskedAboutOnceTheyAreKnown(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	p := over("a-find", "rope", "tar")
	p.Steps[0].Query = rows.Query{Sort: "price", Limit: 1}
	p.Steps = append(p.Steps,
		batch.Step{Skill: "a-order", From: values{"q": "name"}}, batch.Step{Skill: "a-order", From: values{"q": "receipt"}})
	first, err := s.agent.Batches.Start(t.Context(), batch.NewID(), p, batch.Caller{Folder: ".", Confirm: true})
	require.NoError(t, err)
	require.Contains(t, first.Question.Question, `"short-tar"`)
	require.Contains(t, first.Question.Question, "Later steps may change more")
	require.Empty(t, s.requests("order"))

	second := s.approve(first)
	require.Contains(t, second.Question.Question, `"for-short-tar"`)
	// The first list's id does not answer the second's question.
	again, err := s.agent.Batches.Resume(t.Context(), first.Call, batch.Caller{Folder: ".", Confirm: true})
	require.NoError(t, err)
	require.Equal(t, second.Call, again.Call)
	require.Equal(t, replay.Succeeded, s.approve(second).Status)
	require.Equal(t, []string{"short-rope", "short-tar", "for-short-rope", "for-short-tar"}, s.requests("order"))
	require.Len(t, s.requests("find"), 2)
}

func TestStepsKeepTheirOrderAroundAWrite(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	steps := []batch.Step{{Skill: "a-find"}, {Skill: "a-order"}, {Skill: "a-find"}, {Skill: "a-order"}}
	require.Equal(t, replay.Succeeded, s.approve(s.start(batch.Plan{Steps: steps, Inputs: values{"q": "x"}})).Status)
	require.Equal(t, []string{"find x", "order x", "find x", "order x"}, s.seen)
}

// interrupted returns a batch of three orders that was interrupted while its first was on the way.
func interrupted(s *shop) batch.Report {
	asked := s.start(over("a-order", "rope", "tar", "nails"))
	require.NoError(s.t, s.agent.Approvals.Grant(asked.Call))
	ctx, interrupt := context.WithCancel(s.t.Context())
	s.before = func(string) { interrupt() }
	r, err := s.agent.Batches.Resume(ctx, asked.Call, batch.Caller{})
	require.NoError(s.t, err)
	require.Equal(s.t, "succeeded not_run not_run", statuses(r))
	return r
}

func TestAYesHoldsOnlyForTheVersionShownAndForADay(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*shop){
		"another version": func(s *shop) { s.install("a-order", "PUT", "/order") },
		"a day later":     func(s *shop) { s.agent.Home.Now = func() time.Time { return time.Now().Add(25 * time.Hour) } },
	} {
		s := newShop(t, newAgent(t), "a")
		call := interrupted(s).Call
		change(s)
		asked := s.resume(call)
		require.Contains(t, asked.Question.Question, "the 2 changes", name)
		require.Equal(t, replay.Succeeded, s.approve(asked).Status)
	}

	s := newShop(t, newAgent(t), "a")
	asked := s.start(over("a-order", "rope"))
	s.install("a-order", "POST", "/other")
	require.Contains(t, s.approve(asked).Question.Question, "/other")
	require.Empty(t, s.seen)
}

func TestAHalfSentListIsNotBegunAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	call := interrupted(s).Call
	_, err := s.agent.Batches.Start(t.Context(), batch.NewID(), over("a-order", "rope", "tar", "nails"), batch.Caller{})
	require.ErrorContains(t, err, call)
	require.Equal(t, replay.Succeeded, s.resume(call).Status)
	require.Equal(t, []string{"rope", "tar", "nails"}, s.requests("order"))
}

func TestAJournalThatIsCutShortIsResumedAndADamagedOneIsNot(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	call := interrupted(s).Call
	path := s.agent.Home.Path("batches", call+".journal")
	saved, err := os.ReadFile(path)
	require.NoError(t, err)

	lines := bytes.SplitAfter(saved, []byte("\n"))
	for i := range len(lines) - 2 {
		for _, instead := range [][]byte{nil, lines[i][4:]} {
			damaged := slices.Concat(slices.Concat(lines[:i]...), instead, slices.Concat(lines[i+1:]...))
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			_, err = s.agent.Batches.Resume(t.Context(), call, batch.Caller{})
			require.ErrorContains(t, err, "damaged", i)
		}
	}

	require.NoError(t, os.WriteFile(path, saved[:len(saved)-9], 0o600))
	for range 2 {
		require.Equal(t, "outcome_unknown succeeded succeeded", statuses(s.resume(call)))
	}
	require.Equal(t, []string{"rope", "tar", "nails"}, s.requests("order"))
}

func TestAKeptBatchNeedsTheVaultsKey(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	call := interrupted(s).Call
	saved, err := os.ReadFile(s.agent.Home.Path("batches", call+".journal"))
	require.NoError(t, err)
	require.NotRegexp(t, "nails|for-rope|a-order", string(saved))

	keyFile := s.agent.Home.Path("vault.key")
	key, err := os.ReadFile(keyFile)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(keyFile, []byte("out of reach"), 0o600))
	_, err = s.agent.Batches.Resume(t.Context(), call, batch.Caller{})
	require.ErrorIs(t, err, recordings.ErrNoKey)
	person := batch.Caller{Folder: ".", Confirm: true}
	_, err = s.agent.Batches.Start(t.Context(), batch.NewID(), over("a-order", "rope", "tar", "nails"), person)
	require.ErrorIs(t, err, recordings.ErrNoKey)
	require.Equal(t, replay.Succeeded, s.start(over("a-find", "rope")).Status)

	require.NoError(t, os.WriteFile(keyFile, key, 0o600))
	require.Equal(t, replay.Succeeded, s.resume(call).Status)
	require.Equal(t, []string{"rope", "tar", "nails"}, s.requests("order"))
}

func TestNothingIsSentThatCouldNotBeSavedFirst(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	asked := s.start(over("a-order", "rope", "tar"))
	id, _ := batch.IDIn(asked.Call)
	s.before = func(string) { _ = os.Remove(s.agent.Home.Path("batches", id+".journal")) }
	r := s.approve(asked)
	require.Equal(t, "succeeded not_run", statuses(r))
	require.Contains(t, r.Reason, "save the batch")
	require.Equal(t, []string{"rope"}, s.requests("order"))
}
