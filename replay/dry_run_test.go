package replay_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// cardMover returns a skill that looks a card up by its title, and then changes it.
func cardMover(t *testing.T, handler http.HandlerFunc) *skill.Skill {
	s, _ := serve(t, handler)
	byTitle := func(path string) skill.Selector {
		where := []skill.Match{{Path: "/title", Is: skill.Equals, Value: "${input.card}"}}
		return skill.Selector{In: skill.JSON, Rows: "/items/*", Where: where, Path: path}
	}
	s.Inputs = []skill.Input{{Name: "card", Type: skill.TypeString, Required: true}, {Name: "column", Type: skill.TypeString, Required: true}}
	s.Steps[0].Bind = []skill.Binding{{Name: "card_id", From: byTitle("/id")}, {Name: "rev", From: byTitle("/rev")}}
	s.Steps = append(s.Steps, skill.Step{
		Method: http.MethodPatch, Origin: s.Steps[0].Origin, Path: "/cards/${bind.card_id}",
		Body: &skill.Body{Kind: skill.JSON, Text: `{"column":"${input.column}","rev":${bind.rev|bare}}`},
	})
	return s
}

func planOfWrite(t *testing.T, s *skill.Skill, inputs map[string]string) replay.Request {
	t.Helper()
	result := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: inputs, DryRun: true})
	require.Equal(t, replay.Planned, result.Status, result.Reason)
	return result.Requests[len(result.Requests)-1]
}

func failIfAsked(t *testing.T) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a dry run sent %s", r.URL) }
}

func TestADryRunSaysWhichRecordAWriteWillChange(t *testing.T) {
	t.Parallel()
	s := cardMover(t, failIfAsked(t))
	inputs := map[string]string{"card": "Offline mode", "column": "Done"}
	write := planOfWrite(t, s, inputs)
	require.Equal(t, s.Steps[0].Origin+"/cards/‹card_id›", write.URL)
	require.Equal(t, `{"column":"Done","rev":‹rev›}`, write.Body) //nolint:testifylint // A stand-in is not JSON.
	require.Equal(t, []replay.StandIn{
		{Name: "‹card_id›", From: `the id in the row of GET /items whose title is "Offline mode"`},
		{Name: "‹rev›", From: `the rev in the row of GET /items whose title is "Offline mode"`},
	}, write.StandIns)

	s.Steps[0].Bind[0].From = skill.Selector{
		In: skill.HTML, Rows: "tr", Path: "a[href]", Attr: "href", Pattern: `cards/(\d+)`, Where: []skill.Match{
			{Path: "td:nth-child(1)", Is: skill.Equals, Value: "${input.card}"},
			{Path: "td.state", Is: skill.Contains, Value: "${input.column}"},
		},
	}
	s.Steps[0].Bind[1].From = skill.Selector{In: skill.HTML, Path: `input[name="card[rev]"]`, Attr: "value"}
	require.Equal(t, []replay.StandIn{
		{
			Name: "‹card_id›",
			From: `part of the link in the row of GET /items whose card (column 1) is "Offline mode" and whose column contains "Done"`,
		},
		{Name: "‹rev›", From: "the value of card[rev] in the answer to GET /items"},
	}, planOfWrite(t, s, inputs).StandIns)
}

func TestNoFilterOrEncodingMakesAStandInLookLikeAValue(t *testing.T) {
	t.Parallel()
	s := cardMover(t, failIfAsked(t))
	write := &s.Steps[1]
	write.Query = []skill.Pair{
		{Name: "at", Value: "${bind.rev|yyyy}"},
		{Name: "ref", Value: "Card:${bind.card_id}", Encode: skill.Base64},
		{Name: "key", Value: "${new.uuid}"},
	}
	write.Body.Text = `{"id":"${bind.card_id|upper}","to":"${input.column}"}`
	write.Encode = []skill.EncodedPart{{Segment: 2, As: skill.Base64}, {Path: "/id", As: skill.Base64}, {Path: "/to", As: skill.Base64}}
	planned := planOfWrite(t, s, map[string]string{"card": "Offline mode", "column": "Done"})
	require.Equal(t, write.Origin+"/cards/‹card_id›?at=‹rev›&ref=Card%3A‹card_id›&key=‹new uuid›", planned.URL)
	require.JSONEq(t, `{"id":"‹card_id›","to":"RG9uZQ=="}`, planned.Body)
}

func TestAPreviewNamesWhatPicksTheRecordAndReadsItInsideAnEnvelope(t *testing.T) {
	t.Parallel()
	s := cardMover(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		answer(http.StatusOK, map[string]string{
			"/items":    `{"items":[{"id":"c7","title":"Done","rev":4}]}`,
			"/cards/c7": `{"ok":true,"data":{"id":"c7","title":"Done","column":"Review","rev":4}}`,
		}[r.URL.Path])(w, r)
	})
	prepared, err := replay.Prepare(s)
	require.NoError(t, err)
	call := replay.Call{Inputs: map[string]string{"card": "Done", "column": "Done"}}
	preview, refused := new(replay.Runner).Preview(t.Context(), prepared, call, true)
	require.Nil(t, refused)
	change := preview.Changes[0]
	require.Equal(t, []string{"card"}, change.PickedBy)
	require.Equal(t, new("Review"), change.Values[0].Before)
	require.Empty(t, change.Present)
}
