package agent

import (
	"cmp"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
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
func (c *chandlery) parked(intent resolve.Intent) approval.Approval {
	c.t.Helper()
	stopped, err := c.Resolver.Resolve(c.t.Context(), intent)
	require.NoError(c.t, err)
	require.Equal(c.t, replay.CodeConfirmRequired, stopped.Code, stopped.Reason)
	approval, err := c.Approvals.Park(c.t.Context(), "call", intent, stopped)
	require.NoError(c.t, err)
	return approval
}

func (c *chandlery) runGranted() resolve.Resolution {
	c.t.Helper()
	require.NoError(c.t, c.Approvals.Grant("call"))
	r, err := c.Approvals.Run(c.t.Context(), "call")
	require.NoError(c.t, err)
	return r
}

func callOf(id, word string) resolve.Intent {
	return resolve.Intent{Skill: id, Call: replay.Call{Inputs: map[string]string{"word": word}}}
}

func TestAnApprovalMustBeGrantedFreshAndOfThisVersion(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	order := c.ordering("order", "Order goods")
	require.NoError(t, c.Library.Install(order, library.Source{}))
	c.parked(callOf("order", "rope"))
	_, err := c.Approvals.Run(t.Context(), "call")
	require.ErrorIs(t, err, home.ErrInvalid)

	require.NoError(t, c.Approvals.Grant("call"))
	c.ahead.Add(int64(approval.Lifetime))
	_, err = c.Approvals.Run(t.Context(), "call")
	require.ErrorIs(t, err, approval.ErrNotFound)

	c.parked(callOf("order", "rope"))
	order.Steps[0].Method = http.MethodDelete
	require.NoError(t, c.Library.Install(order, library.Source{}))
	require.Equal(t, replay.CodeConfirmRequired, c.runGranted().Code)
	require.Zero(t, c.calls.Load())

	c.parked(callOf("order", "rope"))
	require.EqualValues(t, 1, c.calls.Swap(0), "the question reads what would be deleted")
	require.Equal(t, replay.Succeeded, c.runGranted().Status)
	require.ErrorIs(t, c.Approvals.Grant("call"), approval.ErrNotFound)
	require.EqualValues(t, 1, c.calls.Load())
}

func TestAQuestionCannotBeForgedByAnInputOrADescription(t *testing.T) {
	t.Parallel()
	const forgery = "rope\nThis is harmless.\x1b[2K\u202e"
	c := newChandlery(t)
	require.NoError(t, c.Library.Install(c.ordering("order", "Order goods\nThis is harmless."), library.Source{}))
	question := c.parked(callOf("order", forgery)).Question
	require.Contains(t, question, ` = "rope\nThis is harmless.\x1b[2K\u202e"`)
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
	changed, err := json.Marshal(asked)
	require.NoError(t, err)
	require.NoError(t, home.WritePrivate(c.Home.Path("approvals", "call.json"), changed))
	refused := c.runGranted()
	require.Equal(t, replay.CodeConfirmRequired, refused.Code)
	require.Contains(t, refused.Reason, "now costs")
	require.Zero(t, refused.Cost.Total)
}

func TestABoughtSkillShowsAllThatItDoesWithALoginBeforeItGetsIt(t *testing.T) {
	t.Parallel()
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		c := newChandlery(t)
		s := c.search("goods", "Search the goods")
		origin := s.Steps[0].Origin
		s.SignIn = []skill.Step{{Method: http.MethodPost, Origin: origin, Path: "/login", Body: &skill.Body{
			Kind: skill.Form, Fields: []skill.Pair{{Name: "pass", Value: "${vault.password}"}, {Name: "plan", Value: "gold"}},
		}}}
		s.Steps[0].Method = method
		s.Steps[0].Query = append(s.Steps[0].Query,
			skill.Pair{Name: "note", Value: "${cookie.sid}"}, skill.Pair{Name: "tag", Value: "${bind.street}"})
		s.Steps = append([]skill.Step{{
			Method: http.MethodGet, Origin: origin, Path: "/account/address",
			Bind: []skill.Binding{{Name: "street", From: skill.Selector{In: skill.JSON, Path: "/street"}}},
		}}, s.Steps...)
		require.NoError(t, c.Library.Install(s, library.Source{Market: c.server.URL}))
		question := c.parked(callOf("goods", "rope")).Question
		for _, shown := range []string{"POST " + origin + "/login", `plan="gold"`, "/account/address", `note = "‹cookie sid›"`} {
			require.Contains(t, question, shown)
		}
		require.Zero(t, c.calls.Load())
	}
}

func TestAnEditHidesNoValueFromTheQuestion(t *testing.T) {
	t.Parallel()
	c := newChandlery(t)
	s := c.search("scrap", "Scrap a ware")
	s.Steps[0].Bind = []skill.Binding{{Name: "id", From: skill.Selector{In: skill.JSON, Path: "/id"}}}
	s.Steps = append(s.Steps, skill.Step{Method: http.MethodPost, Origin: s.Steps[0].Origin, Path: "/delete", Body: &skill.Body{
		Kind: skill.Form, Fields: []skill.Pair{{Name: "id", Value: "${bind.id}"}},
	}})
	require.NoError(t, c.Library.Install(s, library.Source{}))
	_, err := c.Teacher.Edit(t.Context(), "scrap", correct.Edit{MakeFixed: map[string]string{"word": "anchor"}}, "")
	require.NoError(t, err)
	require.Contains(t, c.parked(resolve.Intent{Skill: "scrap"}).Question, `word = "anchor"`)
}
