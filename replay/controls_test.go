package replay_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// searchOf returns a skill that sends its word as q, and the words that the site was sent.
func searchOf(t *testing.T, site http.HandlerFunc) (_ *skill.Skill, asked func() []string) {
	var mu sync.Mutex
	var sent []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		sent = append(sent, r.FormValue("q"))
		w.Header().Set("Content-Type", "application/json")
		site(w, r)
	}))
	t.Cleanup(server.Close)
	s := &skill.Skill{
		Format: skill.NewestFormat, ID: "goods", Name: "goods", Description: "Find goods", Site: server.Listener.Addr().String(),
		Inputs:  []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps:   []skill.Step{{Method: http.MethodGet, Origin: server.URL, Path: "/goods", Query: []skill.Pair{{Name: "q", Value: "${input.word}"}}}},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/*"}},
	}
	return s, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return sent
	}
}

var forRope = replay.Call{Inputs: map[string]string{"word": "rope"}}

func TestNonsenseGoesOnlyIntoASearchThatTheSiteOffers(t *testing.T) {
	t.Parallel()
	s, asked := searchOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") != "rope" {
			fmt.Fprint(w, `[]`)
			return
		}
		fmt.Fprint(w, `[{"name":"Hemp line"}]`)
	})
	s.Outcome.Like.Searched = []string{"word"}
	runner := replay.Runner{SendsControls: true}
	require.Equal(t, replay.CodeNoMatch, runner.Run(t.Context(), s, forRope).Code)
	require.Equal(t, []string{"rope"}, asked())

	s.Outcome.Like.Offered = true
	require.Equal(t, replay.Succeeded, runner.Run(t.Context(), s, forRope).Status)
	require.Len(t, asked(), 3)
}

func TestAPaidAnswerIsNotLostForWantOfItsControl(t *testing.T) {
	t.Parallel()
	s, _ := searchOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Payment-Signature") == "":
			w.WriteHeader(http.StatusPaymentRequired)
		case r.FormValue("q") == "rope":
			fmt.Fprint(w, `[{"name":"Hemp line"}]`)
		default:
			fmt.Fprint(w, `[{"name":"Our bestseller"}]`)
		}
	})
	s.Outcome.Like.FallsBack = []string{"word"}
	result := (&replay.Runner{SendsControls: true, Payer: eagerPayer{}}).Run(t.Context(), s, forRope)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
}

func TestTheCallersConfirmationDoesNotCoverAControl(t *testing.T) {
	t.Parallel()
	s, asked := searchOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/goods":
			fmt.Fprint(w, `[{"name":"Hemp line"}]`)
		case r.FormValue("q") == "rope":
			fmt.Fprint(w, `{"tab":"details"}`)
		default:
			fmt.Fprint(w, `{"tab":"delete"}`)
		}
	})
	s.Steps[0].Bind = []skill.Binding{{Name: "tab", From: skill.Selector{In: skill.JSON, Path: "/tab"}}}
	s.Steps = append(s.Steps, skill.Step{Method: http.MethodGet, Origin: s.Steps[0].Origin, Path: "/goods/7/${bind.tab}"})
	s.Outcome.Like.FallsBack = []string{"word"}
	(&replay.Runner{SendsControls: true}).Run(t.Context(), s, replay.Call{Inputs: forRope.Inputs, Confirm: true})
	require.Len(t, asked(), 3, "the control stops before /goods/7/delete")
}

func TestAControlDoesNotChangeTheSearchThatLaterPagesContinue(t *testing.T) {
	t.Parallel()
	searched := ""
	s, _ := searchOf(t, func(w http.ResponseWriter, r *http.Request) {
		row := "second"
		if r.FormValue("page") == "" {
			searched, row = r.FormValue("q"), "first"
			w.Header().Set("Link", `</goods?page=2>; rel="next"`)
		}
		if searched != "rope" {
			row = "bestseller"
		}
		fmt.Fprintf(w, `[{"name":%q}]`, row)
	})
	s.Outcome.Like.FallsBack = []string{"word"}
	result := (&replay.Runner{SendsControls: true}).Run(t.Context(), s, replay.Call{Inputs: forRope.Inputs, Pages: 2})
	require.JSONEq(t, `[{"name":"first"},{"name":"second"}]`, string(result.Result), result.Reason)
}

func TestAMenusLabelThatFindsNothingIsNotTakenForNone(t *testing.T) {
	t.Parallel()
	s, asked := searchOf(t, func(w http.ResponseWriter, r *http.Request) {
		if state := r.FormValue("q"); state == "overdue" || state == "on-hold" {
			fmt.Fprintf(w, `[{"state":%q}]`, state)
			return
		}
		fmt.Fprint(w, `[]`)
	})
	s.Outcome.Like.Searched = []string{"word"}
	runner := replay.Runner{SendsControls: true}
	run := func(word string) replay.Result {
		return runner.Run(t.Context(), s, replay.Call{Inputs: map[string]string{"word": word}})
	}
	require.True(t, run("paid").Empty)
	require.Equal(t, []string{"paid"}, asked())
	require.True(t, run("Paid").Empty)
	require.Contains(t, run("Overdue").Reason, `"overdue"`)
	require.Equal(t, replay.CodeInvalidInput, run("On hold").Code)
}
