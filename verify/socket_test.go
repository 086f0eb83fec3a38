package verify_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestASearchFormDoesNotOfferASocketAtItsAddress(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	site := siteWithHome(t, `<form role="search" method="post" action="/live"><input name="q"></form>`,
		func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	s := &skill.Skill{
		Format: skill.NewestFormat, ID: "live", Name: "live", Description: "Find stock", Site: site.Listener.Addr().String(),
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{{
			Method: http.MethodPost, Origin: site.URL, Path: "/live", Body: &skill.Body{Kind: skill.JSON, Text: `{"q":"${input.word}"}`},
			Receive: &skill.Receive{Over: skill.OverSocket, Take: skill.TakeFirst},
		}},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}
	verdict := new(verify.Prober).Gate(t.Context(), s, map[string]string{"word": "rope"})
	require.Equal(t, verify.CodeNoSearch, verdict.Code, verdict.Reason)
	require.Zero(t, calls.Load())
}
