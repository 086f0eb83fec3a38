package replay_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestALabelsOtherSpellingsAreNotPaidFor(t *testing.T) {
	t.Parallel()
	var payments atomic.Int32
	s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Payment-Signature") == "" {
			w.WriteHeader(http.StatusPaymentRequired)
			return
		}
		payments.Add(1)
		fmt.Fprint(w, `{"items":[]}`)
	})
	s.Inputs = []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}}
	s.Steps[0].Query = []skill.Pair{{Name: "q", Value: "${input.word}"}}
	s.Outcome.Like.Searched, s.Outcome.Like.FallsBack = []string{"word"}, []string{"word"}
	runner := replay.Runner{SendsControls: true, Payer: eagerPayer{}}
	result := runner.Run(t.Context(), s, replay.Call{Inputs: map[string]string{"word": "On hold"}})
	require.True(t, result.Empty, result.Reason)
	require.EqualValues(t, 1, payments.Load())
}
