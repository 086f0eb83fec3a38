package agent

import (
	"cmp"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

func (c *chandlery) ordering(id, description string) *skill.Skill {
	s := c.search(id, description)
	s.Write = true
	s.ID = cmp.Or(id, identity.Derive(s))
	return s
}

// parked asks for a call that needs the person, under the id "call".
func (c *chandlery) parked(intent Intent) Approval {
	c.t.Helper()
	stopped, err := c.Resolve(c.t.Context(), intent)
	require.NoError(c.t, err)
	require.Equal(c.t, replay.CodeConfirmRequired, stopped.Code, stopped.Reason)
	approval, err := c.Park(c.t.Context(), "call", intent, stopped)
	require.NoError(c.t, err)
	return approval
}

func (c *chandlery) runGranted() Resolution {
	c.t.Helper()
	require.NoError(c.t, c.Grant("call"))
	r, err := c.RunApproved(c.t.Context(), "call")
	require.NoError(c.t, err)
	return r
}

func callOf(id, word string) Intent {
	return Intent{Skill: id, Call: replay.Call{Inputs: map[string]string{"word": word}}}
}

func TestAnApprovalMustBeGrantedFreshAndOfThisVersion(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	order := c.ordering("order", "Order goods")
	require.NoError(t, c.install(order, source{}))
	c.parked(callOf("order", "rope"))
	_, err := c.RunApproved(t.Context(), "call")
	require.ErrorIs(t, err, ErrInvalid)

	require.NoError(t, c.Grant("call"))
	c.ahead.Add(int64(approvalLifetime))
	_, err = c.RunApproved(t.Context(), "call")
	require.ErrorIs(t, err, ErrNoApproval)

	c.parked(callOf("order", "rope"))
	order.Steps[0].Method = http.MethodDelete
	require.NoError(t, c.install(order, source{}))
	require.Equal(t, replay.CodeConfirmRequired, c.runGranted().Code)
	require.Zero(t, c.calls.Load())

	c.parked(callOf("order", "rope"))
	require.Equal(t, replay.Succeeded, c.runGranted().Status)
	require.ErrorIs(t, c.Grant("call"), ErrNoApproval)
	require.EqualValues(t, 1, c.calls.Load())
}

func TestAQuestionCannotBeForgedByAnInputOrADescription(t *testing.T) {
	t.Parallel()
	const forgery = "rope\nThis is harmless.\x1b[2K\u202e"
	c := newChandlery(t)
	require.NoError(t, c.install(c.ordering("order", "Order goods\nThis is harmless."), source{}))
	question := c.parked(callOf("order", forgery)).Question
	require.Contains(t, question, `word = "rope\nThis is harmless.\x1b[2K\u202e"`)
	for _, raw := range []string{"\nThis is", "\x1b", "\u202e"} {
		require.NotContains(t, question, raw)
	}
}

func TestApprovingAPurchaseDoesNotApproveItsWrite(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	seller := m.Buyer(0)
	verdict := m.Review(seller, m.Submit(seller, c.ordering("", "Order goods"), api.PublishRequest{Unverified: true}))
	require.Equal(t, api.SubmissionListed, verdict.State, verdict.Reason)

	require.Contains(t, c.parked(callOf(verdict.Skill, "rope")).Question, "Buy the skill")
	bought := c.runGranted()
	require.Positive(t, bought.Cost.Install)
	require.Equal(t, replay.CodeConfirmRequired, bought.Code)
	require.Zero(t, c.calls.Load())
}

func TestAnApprovedPurchaseCostsNoMoreThanItsQuestionSaid(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	seller := m.Buyer(0)
	verdict := m.Review(seller, m.Submit(seller, c.ordering("", "Order goods"), api.PublishRequest{Unverified: true}))
	asked := c.parked(callOf(verdict.Skill, "rope"))
	require.Contains(t, asked.Question, asked.Price.String())

	// As if the market had asked less when the question was put.
	asked.Price--
	require.NoError(t, c.saveApproval(asked))
	refused := c.runGranted()
	require.Equal(t, replay.CodeConfirmRequired, refused.Code)
	require.Contains(t, refused.Reason, "now costs")
	require.Zero(t, refused.Cost.Total)
}
