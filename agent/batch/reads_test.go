package batch_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestOneFailureLosesNoOtherItem(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	p := over("a-find", "rope", "404", "tar")
	p.Each = append(p.Each, values{})
	p.Query = rows.Query{Fields: []string{"name"}, Sort: "price", Limit: 1}
	r := s.start(p)
	require.Equal(t, batch.Partial, r.Status)
	require.Equal(t, "succeeded failed succeeded failed", statuses(r))
	require.JSONEq(t, `[{"name":"short-tar"}]`, string(r.Results[2].Result))
	require.Equal(t, replay.CodeMissingInput, r.Results[3].Code)
	require.Equal(t, 3, r.Timing.Requests)
	require.Equal(t, replay.ViaHTTP, r.Via)
	left, err := os.ReadDir(s.agent.Home.Path("batches"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestSitesAreCalledSideBySide(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	var both sync.WaitGroup
	both.Add(2)
	one, other := newShop(t, a, "a"), newShop(t, a, "b")
	one.before = func(string) { both.Done(); both.Wait() }
	other.before = one.before
	r := one.start(batch.Plan{Steps: []batch.Step{{Skill: "a-find"}, {Skill: "b-find"}}, Inputs: values{"q": "rope"}})
	require.Equal(t, "succeeded succeeded", statuses(r))
}

func TestABatchTakesEachOfItsSitesTurns(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	require.NoError(t, os.WriteFile(s.agent.Home.Path("settings.json"), []byte(`{"version":1,"site_rate":100}`), 0o600))
	now := time.Now()
	s.agent.Home.Now = func() time.Time { return now }
	require.Equal(t, replay.Succeeded, s.start(over("a-find", "a", "b", "c", "d", "e")).Status)
	var next time.Time
	site, _ := skill.SiteOf(s.url)
	require.NoError(t, home.ReadJSON(s.agent.Home.Path("turns", home.FileName(site)), &next))
	require.Equal(t, 50*time.Millisecond, next.Sub(now))
}

func TestSingleRecordsAreChosenAmong(t *testing.T) {
	t.Parallel()
	p := over("a-echo", `{"n":2}`, `{"n":30}`, "404", `{"n":4}`)
	p.Query = rows.Query{Where: []string{"n > 2"}, Sort: "-n"}
	r := newShop(t, newAgent(t), "a").start(p)
	var order []int
	for _, result := range r.Results {
		order = append(order, result.Item)
	}
	require.Equal(t, []int{2, 4, 3}, order)
}

func TestASiteThatTurnsTheBatchAwayIsLeftAloneUntilItIsResumed(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	r := s.start(over("a-find", "401", "401", "401", "rope"))
	require.Equal(t, "failed failed failed not_run", statuses(r))
	require.Len(t, s.requests("find"), 3)
	require.Equal(t, "failed failed failed succeeded", statuses(s.resume(r.Call)))

	r = s.start(over("a-find", "429", "rope"))
	require.Equal(t, "not_run not_run", statuses(r))
	// An item that is always refused must not hold up the others for ever.
	require.Equal(t, "failed succeeded", statuses(s.resume(s.resume(r.Call).Call)))
}

func TestAChainFeedsEachChosenRowToAnotherSite(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	one, other := newShop(t, a, "a"), newShop(t, a, "b")
	other.install("b-note", "GET", "/find", skill.Input{Name: "note", Type: skill.TypeString})
	p := over("a-find", "rope", "404", "tar")
	p.Steps = []batch.Step{
		{Skill: "a-find", Query: rows.Query{Where: []string{"price < 10"}}},
		{Skill: "a-find", From: values{"q": "name"}, Query: rows.Query{Limit: 1}},
		{Skill: "b-note", From: values{"q": "name", "note": "step1.price"}},
	}
	r := one.start(p)
	require.Equal(t, "failed succeeded succeeded", statuses(r))
	require.Equal(t, []string{"long-short-rope$9.50", "long-short-tar$9.50"}, other.requests("find"))
	require.Equal(t, 3, r.Results[2].Item)
}

func TestAFieldThatIsMissingAmbiguousOrSecretFeedsNothing(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	one, other := newShop(t, a, "a"), newShop(t, a, "b")
	feed := func(answer, field, to string) batch.Report {
		p := over("a-echo", answer)
		p.Steps = append(p.Steps, batch.Step{Skill: to, From: values{"q": field}})
		return one.start(p)
	}
	for _, c := range []struct{ answer, field, want string }{
		{`{"name":"x"}`, "title", "Its fields are: name"},
		{`{"id":1,"rows":[{"id":2}]}`, "id", "ambiguous"},
		{`[{"tags":["x","y"]}]`, "tags", "has 2 values"},
		{`{"name":null,"n":1}`, "name", "no value"},
		{`{"name":"x [from vault]"}`, "name", "holds a secret"},
		{`{"link":"https://a.example/?token=k3xq7mz2ab4d"}`, "link", "looks like a secret"},
		{`{"password":"k3xq7mz2ab4d"}`, "pAsSwOrD", "looks like a secret"},
		{`{"userAccessToken":"k3xq7mz2ab4d"}`, "useraccessToKen", "looks like a secret"},
		{`{"x":"eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.c2ln"}`, "x", "looks like a secret"},
	} {
		r := feed(c.answer, c.field, "b-find")
		require.Equal(t, "failed", statuses(r), c)
		require.Equal(t, batch.CodeNotFed, r.Results[0].Code, c)
		require.Contains(t, r.Results[0].Reason, c.want)
	}
	for _, field := range []string{"api_key", "user.accessToken", "api.key", "password"} {
		p := over("a-echo", "{}")
		p.Steps = append(p.Steps, batch.Step{Skill: "b-find", From: values{"q": field}})
		_, err := a.Batches.Start(t.Context(), batch.NewID(), p, batch.Caller{})
		require.ErrorContains(t, err, "looks like a secret", field)
	}
	repeated := over("a-echo", `{"api_key":"k3xq7mz2ab4d"}`)
	repeated.Steps = append(repeated.Steps,
		batch.Step{Skill: "a-find", From: values{"q": "api_key"}}, batch.Step{Skill: "b-find", From: values{"q": "name"}})
	require.Equal(t, "failed failed", statuses(one.start(repeated)))
	require.Empty(t, other.requests("find"))
	require.Equal(t, replay.Succeeded, feed(`{"api_key":"k3xq7mz2ab4d"}`, "api_key", "a-find").Status)
	for _, field := range []string{"key", "code", "author", "isbn", "sha"} {
		require.Equal(t, replay.Succeeded, feed(fmt.Sprintf(`{%q:"PROJ-12"}`, field), field, "b-find").Status, field)
	}
}

func TestAWrongPlanIsRefusedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	s.install("a-note", "GET", "/find", skill.Input{Name: "note", Type: skill.TypeString, Required: true})
	after := func(steps ...batch.Step) batch.Plan {
		return batch.Plan{Steps: append([]batch.Step{{Skill: "a-find"}}, steps...), Inputs: values{"q": "rope"}}
	}
	withBlank := over("a-order", "rope")
	withBlank.Each = append(withBlank.Each, values{})
	for want, p := range map[string]batch.Plan{
		"at most 1000 calls":          over("a-find", slices.Repeat([]string{"x"}, batch.MaxItems+1)...),
		"is empty":                    {Steps: []batch.Step{{Skill: "a-find"}}, Each: []values{}},
		`no input "word"`:             {Steps: []batch.Step{{Skill: "a-find"}}, Inputs: values{"word": "rope"}},
		"item 2: missing input: q":    withBlank,
		"no field of an earlier step": after(batch.Step{Skill: "a-find", From: values{"q": "step2.name"}}),
		"it takes: q":                 after(batch.Step{Skill: "a-find", From: values{"word": "name"}}),
		// The first step's q is not taken for the second's.
		"step 2: missing input: q": after(batch.Step{Skill: "a-note", From: values{"note": "name"}}),
		`needs the input "text"`:   after(batch.Step{Skill: "a-note", From: values{"q": "name", "note": "input.text"}}),
		"belong together": after(batch.Step{Skill: "a-find"},
			batch.Step{Skill: "a-note", From: values{"q": "name", "note": "step1.name"}}),
	} {
		_, err := s.agent.Batches.Start(t.Context(), batch.NewID(), p, batch.Caller{})
		require.ErrorContains(t, err, want)
	}
	require.Empty(t, s.seen)
}

func TestASavedChainIsNeverReplacedAndADamagedOneStopsNoOther(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	chains := s.agent.Batches
	p := batch.Plan{Steps: []batch.Step{{Skill: "a-find"}, {Skill: "a-find", From: values{"q": "name"}}}, Query: rows.Query{Limit: 1}}
	for range 2 {
		_, err := chains.SaveChain("Twice", p, batch.Caller{})
		require.NoError(t, err)
	}
	_, err := chains.SaveChain("twice", over("a-echo"), batch.Caller{})
	require.ErrorContains(t, err, "forget it first")
	_, err = chains.SaveChain("../up", p, batch.Caller{})
	require.ErrorIs(t, err, home.ErrInvalid)
	require.NoError(t, os.WriteFile(s.agent.Home.Path("chains", "broken.json"), []byte("{"), 0o600))
	listed, err := chains.Chains()
	require.NoError(t, err)
	require.Contains(t, listed[0].Problem, "cannot be read")
	require.Equal(t, []string{"q"}, listed[1].Inputs)
	require.Equal(t, 1, listed[1].Steps[1].Limit)
	require.NoError(t, chains.ForgetChain("twice", batch.Caller{}))
	_, err = chains.Chain("twice")
	require.ErrorIs(t, err, batch.ErrNoChain)
}

func TestAModelPutsNoStepsOrFilesOfItsOwnUnderThePersonsAuthority(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	chains, person, model := s.agent.Batches, batch.Caller{Folder: "."}, batch.Caller{}
	save := func(p batch.Plan, by batch.Caller) error {
		_, err := chains.SaveChain("nightly", p, by)
		return err
	}
	require.NoError(t, save(over("a-find"), person))
	require.NoError(t, save(over("a-find"), model))
	require.NoError(t, chains.ForgetChain("nightly", model))
	require.ErrorContains(t, save(over("a-order"), model), "only they")
	require.NoError(t, save(over("a-echo"), person))
	require.NoError(t, chains.ForgetChain("nightly", person))
	require.NoError(t, save(over("a-order"), model))
	require.NoError(t, chains.ForgetChain("nightly", model))

	entry, err := s.agent.Library.Get("a-order")
	require.NoError(t, err)
	upload := entry.Skill.Clone()
	upload.Inputs[0].Type, upload.Steps[0].Query = skill.TypeFile, nil
	upload.Steps[0].Body = &skill.Body{Kind: skill.Multipart, Fields: []skill.Pair{{Name: "q", Value: "${input.q|content}"}}}
	require.NoError(t, s.agent.Library.Install(upload, entry.Source))
	fixed := batch.Plan{Steps: []batch.Step{{Skill: "a-order", Inputs: values{"q": "notes.txt"}}}}
	require.ErrorContains(t, save(fixed, model), "q is a file")
	require.NoError(t, save(fixed, person))
}

func TestAStepWithTooManyRowsMakesNoCall(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	p := over("a-echo", "["+strings.Repeat(`"x",`, batch.MaxItems)+`"x"]`)
	p.Steps = append(p.Steps, batch.Step{Skill: "a-find", From: values{"q": "value"}})
	require.Equal(t, replay.CodeTooLarge, s.start(p).Results[0].Code)
	require.Empty(t, s.requests("find"))
}

func TestAMisspeltFieldFailsAnItemAndKeepsItsResult(t *testing.T) {
	t.Parallel()
	p := over("a-find", "rope")
	p.Query.Where = []string{"cost < 10"}
	r := newShop(t, newAgent(t), "a").start(p)
	require.Equal(t, replay.Failed, r.Status)
	require.Contains(t, r.Results[0].Reason, "Its fields are: name, price")
	require.Contains(t, string(r.Results[0].Result), "long-rope")
}

func TestABoughtReadUsesTheLoginOnlyAfterAYes(t *testing.T) {
	t.Parallel()
	s := newShop(t, newAgent(t), "a")
	own, err := s.agent.Library.Skill("a-find")
	require.NoError(t, err)
	bought := *own
	bought.ID, bought.Login = "bought", true
	require.NoError(t, s.agent.Library.Install(&bought, library.Source{Market: s.url}))
	asked := s.start(over("bought", "rope", "tar"))
	require.Contains(t, asked.Question.Question, "as you?")
	require.Empty(t, s.requests("find"))
	require.Equal(t, "succeeded succeeded", statuses(s.approve(asked)))
	require.Equal(t, replay.Succeeded, s.start(over("bought", "oar")).Status)
}
