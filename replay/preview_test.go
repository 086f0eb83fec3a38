package replay_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// previewOf previews steps against a site that answers each GET with page, and fails the test on any other request.
func previewOf(t *testing.T, status int, page string, steps ...skill.Step) (replay.Change, int32) {
	t.Helper()
	s, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("a preview sent %s %s", r.Method, r.URL)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, page)
	})
	for i := range steps {
		steps[i].Origin = s.Steps[0].Origin
	}
	s.Format, s.Steps, s.Local.Effects.Statement.Says = skill.NewestFormat, steps, skill.SaysWrite
	s.Inputs = []skill.Input{{Name: "text", Type: skill.TypeString, Required: true}}
	prepared, err := replay.Prepare(s)
	require.NoError(t, err)
	call := replay.Call{Inputs: map[string]string{"text": "new words"}, Confirm: true}
	preview, refused := new(replay.Runner).Preview(t.Context(), prepared, call, true)
	require.Nil(t, refused)
	require.Empty(t, preview.Unread)
	return preview.Changes[len(preview.Changes)-1], requests.Load()
}

func replaced(change replay.Change) map[string]string {
	before := map[string]string{}
	for _, v := range change.Values {
		if v.Before != nil {
			before[v.Name] = *v.Before
		}
	}
	return before
}

func TestAPreviewShowsWhatAFormWouldReplace(t *testing.T) {
	t.Parallel()
	token := skill.Selector{In: skill.HTML, Path: "input[name=_csrf]", Attr: "value"}
	steps := []skill.Step{
		{Method: http.MethodGet, Path: "/profile", Bind: []skill.Binding{{Name: "csrf", From: token}}},
		{Method: http.MethodPost, Path: "/profile", Body: &skill.Body{Kind: skill.Form, Fields: []skill.Pair{
			{Name: "_csrf", Value: "${bind.csrf}"}, {Name: "bio", Value: "${input.text}"}, {Name: "seen_by", Value: "all"},
		}}},
	}
	const form = `<html><form><input type=hidden name=_csrf value=k8Jd72hfLq09zXw4Tb61><textarea name=bio>%s</textarea>
		<select name=seen_by><option>all<option selected>friends</select></form>`

	change, _ := previewOf(t, http.StatusOK, fmt.Sprintf(form, "old words"), steps...)
	require.Equal(t, map[string]string{"bio": "old words", "seen_by": "friends"}, replaced(change))
	require.Equal(t, "‹csrf›", change.Values[0].Text)
	require.Equal(t, replay.FromSite, change.Values[0].Source)

	change, _ = previewOf(t, http.StatusOK, fmt.Sprintf(form, ""), steps...)
	require.Empty(t, replaced(change), "an empty form makes something new")
}

func TestAPreviewReadsTheAddressThatAPutWouldReplace(t *testing.T) {
	t.Parallel()
	put := skill.Step{Method: http.MethodPut, Path: "/notes/7", Body: &skill.Body{Kind: skill.JSON, Text: `{"note":{"text":"${input.text}"}}`}}
	change, _ := previewOf(t, http.StatusOK, `{"id":7,"note":{"text":"old words"}}`, put)
	require.Equal(t, map[string]string{"note.text": "old words"}, replaced(change))

	change, _ = previewOf(t, http.StatusNotFound, "", put)
	require.True(t, change.IsNew)

	put.Body = &skill.Body{Kind: skill.Text, Text: "${input.text}"}
	change, _ = previewOf(t, http.StatusOK, "old words", put)
	require.Equal(t, "old words", change.Present)
}

func TestAPreviewShowsWhatAnAmendmentWouldReplaceAndNotWhatItAddsTo(t *testing.T) {
	t.Parallel()
	whole := skill.Binding{Name: "settings", From: skill.Selector{In: skill.JSON, Whole: true}}
	change, _ := previewOf(t, http.StatusOK, `{"title":"old words","tags":["first"]}`,
		skill.Step{Method: http.MethodGet, Path: "/settings", Bind: []skill.Binding{whole}},
		skill.Step{Method: http.MethodPost, Path: "/settings", Body: &skill.Body{
			Kind: skill.JSON, Amends: "${bind.settings}", Text: `{"title":"${input.text}","tags":["second"]}`,
		}})
	require.Equal(t, map[string]string{"title": "old words"}, replaced(change))
}

func TestAPreviewSendsNothingThatCouldBeTheWrite(t *testing.T) {
	t.Parallel()
	query, id := []skill.Pair{{Name: "q", Value: "${input.text}"}}, skill.Binding{Name: "id", From: skill.Selector{In: skill.JSON, Path: "/id"}}
	for name, steps := range map[string][]skill.Step{
		"only its teacher says that it writes": {
			{Method: http.MethodGet, Path: "/basket", Query: query, Bind: []skill.Binding{id}},
			{Method: http.MethodGet, Path: "/basket/${bind.id}"},
		},
		"a GET sends the values and gives nothing": {
			{Method: http.MethodGet, Path: "/basket", Query: query}, {Method: http.MethodPost, Path: "/orders"},
		},
		"a GET of its address would delete too": {{Method: http.MethodDelete, Path: "/notes/delete", Query: query}},
	} {
		_, requests := previewOf(t, http.StatusOK, `{"id":7}`, steps...)
		require.Zero(t, requests, name)
	}
}

func TestAPreviewShowsAnXMLBodyAsValuesAndAPickedTokenAsTheSites(t *testing.T) {
	t.Parallel()
	token := skill.Selector{
		In: skill.HTML, Rows: "li", Where: []skill.Match{{Path: "b", Is: skill.Equals, Value: "csrf"}}, Path: "i",
	}
	change, _ := previewOf(t, http.StatusOK, `<ul><li><b>csrf</b><i>k8Jd72hfLq09zXw4Tb61</i></ul>`,
		skill.Step{Method: http.MethodGet, Path: "/", Bind: []skill.Binding{{Name: "picked", From: token}}},
		skill.Step{
			Method: "MKCOL", Path: "/cal/", Headers: []skill.Pair{{Name: "X-Csrf-Token", Value: "${bind.picked}"}},
			Body: &skill.Body{Kind: skill.XML, Text: `<?xml version="1.0"?><mkcol xmlns="DAV:" xmlns:C="urn:c"><prop>
				<C:calendar/><C:comp name="VEVENT"/><displayname>${input.text}</displayname></prop></mkcol>`},
		})
	require.Equal(t, []replay.Value{
		{Name: "calendar", Source: replay.FromSkill}, {Name: "comp.name", Text: "VEVENT", Source: replay.FromSkill},
		{Name: "displayname", Text: "new words", Source: replay.FromCaller},
		{Name: "header X-Csrf-Token", Text: "‹picked›", Source: replay.FromSite},
	}, change.Values)
}
