package prove_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify/prove"
)

func TestASearchIsNotOfferedIfItLeadsToAnActOnItsHit(t *testing.T) {
	t.Parallel()
	const origin = "https://stores.example"
	s := &skill.Skill{
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{
			{
				Method: http.MethodGet, Origin: origin, Path: "/find", Query: []skill.Pair{{Name: "q", Value: "${input.word}"}},
				Bind: []skill.Binding{{Name: "id", From: skill.Selector{In: skill.JSON, Path: "/0/id"}}},
			},
			{Method: http.MethodGet, Origin: origin, Path: "/x7/${bind.id}"},
		},
	}
	searched := time.Now()
	between := searched.Add(time.Second)
	for name, c := range map[string]struct {
		kind    string
		clicks  []trace.Click
		offered bool
	}{
		"the page goes on by itself": {"fetch", []trace.Click{{At: searched.Add(-time.Second), Label: "Go"}}, true},
		"the hit is opened":          {"document", []trace.Click{{At: between, Label: "Hemp rope", MayBeName: true}}, true},
		"a sign beside the hit":      {"fetch", []trace.Click{{At: between, Label: "✕", MayBeName: true}}, false},
		"a button":                   {"fetch", []trace.Click{{At: between, Label: "Ok rope"}}, false},
		"a link that no page shows":  {"document", nil, false},
	} {
		recording := trace.Recording{
			Inputs: map[string]string{"word": "rope"}, Typed: []trace.Typed{{Value: "rope", Search: true}}, Clicks: c.clicks,
			Exchanges: []trace.Exchange{
				{Started: searched, Kind: "fetch", Method: http.MethodGet, URL: origin + "/find?q=rope"},
				{Started: between.Add(time.Second), Kind: c.kind, Method: http.MethodGet, URL: origin + "/x7/41"},
			},
		}
		require.Equal(t, c.offered, len(prove.Offered(s, []trace.Recording{recording})) == 1, name)
	}
}

func TestAnAddressThatOnlyLooksLikeARecordsIsSentNoOtherRecord(t *testing.T) {
	t.Parallel()
	s := &skill.Skill{
		Inputs: []skill.Input{{Name: "name", Type: skill.TypeString, Required: true}},
		Steps:  []skill.Step{{Method: http.MethodGet, Origin: "https://stores.example", Path: "/x7/${input.name}"}},
	}
	s.Outcome.Like.Record = true
	inputs := map[string]string{"name": "rope"}
	prove.NoteOffered(s, []trace.Recording{{Inputs: inputs}})
	var asked []string
	report := prove.Read(t.Context(), func(_ context.Context, _ *skill.Skill, inputs map[string]string) replay.Result {
		if asked = append(asked, inputs["name"]); skill.IsNonsense(inputs["name"]) {
			return replay.Result{Status: replay.Failed, Code: replay.CodeNotFound}
		}
		return replay.Result{Status: replay.Succeeded, Result: []byte(`[{"name":"rope"},{"name":"lamp"}]`)}
	}, s, prove.Example{Inputs: inputs})
	require.Len(t, asked, 2)
	require.Equal(t, "lamp", report.Suggested)
}

func TestASearchBoxThatAScriptSendsIsKnownByItsName(t *testing.T) {
	t.Parallel()
	const origin = "https://stores.example"
	s := &skill.Skill{
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps:  []skill.Step{{Method: http.MethodGet, Origin: origin, Path: "/x7", Query: []skill.Pair{{Name: "k", Value: "${input.word}"}}}},
	}
	for markup, offered := range map[string]bool{
		`<input type=search name=k>`:                           true,
		`<input type=search id=word>`:                          true,
		`<input type=search name=q><input name=k>`:             false,
		`<form action=/find><input type=search name=k></form>`: false,
	} {
		recording := trace.Recording{Inputs: map[string]string{"word": "rope"}, Exchanges: []trace.Exchange{{
			Kind: "document", Method: http.MethodGet, URL: origin + "/", Status: http.StatusOK,
			ResponseHeader: http.Header{"Content-Type": {"text/html"}}, ResponseBody: []byte(markup),
		}}}
		require.Equal(t, offered, len(prove.Offered(s, []trace.Recording{recording})) == 1, markup)
	}
}
