package agent

import (
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// noticeBoard has a form with a multi-select and a box for its terms. It returns the body of the latest post too.
func noticeBoard(t *testing.T) (*pageSite, *atomic.Value) {
	site, posted := newPageSite(t), new(atomic.Value)
	site.page("/{$}", `<form method=post action=/notices><input name=title aria-label=Title>
		<select name=tags multiple aria-label=Tags><option value=u7>Urgent<option value=n2>Newsletter
		<option value=s4>For sale<option value=e9>Events</select>
		<label><input type=checkbox name=terms value="I agree"> I accept the terms</label>
		<label><input type=checkbox name=adverts> Send me adverts</label><button>Post</button></form>`)
	site.HandleFunc("POST /notices", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted.Store(string(body))
		form, _ := url.ParseQuery(string(body))
		writePage(w, "<main><h1>Notice saved</h1><p>%s is now on the board</p></main>", form.Get("title"))
	})
	return site, posted
}

func TestAMultiSelectIsOneInputAndATickedBoxStaysTicked(t *testing.T) {
	t.Parallel()
	for name, taught := range map[string]struct {
		tags   string
		choose teach.Action
	}{
		"a list":             {skill.List("Newsletter", "Urgent"), teach.Action{Kind: "select", Value: "{tags}"}},
		"one of two choices": {"Urgent", teach.Action{Kind: "select", Values: []string{"{tags}", "Newsletter"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, posted := noticeBoard(t)
			a := browsingAgent(t)
			page := readPage(t, a, teach.PageRequest{URL: site.url, Inputs: map[string]string{"title": "Spare oars", "tags": taught.tags}})
			page.act("fill", page.ref(`text "Title"`), "{title}")
			taught.choose.Ref = page.ref(`select "Tags"`)
			page.do(taught.choose)
			page.act("fill", page.ref(`checkbox "I accept`), "true")
			page.click(`button "Post"`)
			learned, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Post a notice"})
			require.NoError(t, err)
			entry, err := a.Library.Get(learned.Skill)
			require.NoError(t, err)
			want := []skill.Input{{Name: "tags", Type: skill.TypeArray, Required: true}, {Name: "title", Type: skill.TypeString, Required: true}}
			require.Equal(t, want, entry.Skill.Inputs)
			require.Equal(t, want, sharing.ShapeOf(entry.Skill).Skill().Inputs, "a buyer is asked for no more")

			post := func(title, tags string) replay.Result {
				call := replay.Call{Inputs: map[string]string{"title": title, "tags": tags}, Confirm: true}
				result, err := a.Runner.Run(t.Context(), learned.Skill, call)
				require.NoError(t, err)
				return result
			}
			for tags, sent := range map[string]string{
				"For sale": "&tags=s4", skill.List("Events", "urgent", "For sale"): "&tags=e9&tags=u7&tags=s4", "[]": "",
			} {
				result := post("Dinghy", tags)
				require.Equal(t, replay.Succeeded, result.Status, result.Reason)
				require.Equal(t, "title=Dinghy"+sent+"&terms=I+agree", posted.Load())
			}
			refused := post("Dinghy", skill.List("Events", "Gossip"))
			require.Equal(t, replay.CodeInvalidInput, refused.Code)
			require.Contains(t, refused.Reason, `item 2 of the input tags is none of the site's options; it offers "Urgent", "Newsletter"`)
			require.Equal(t, replay.CodeInvalidInput, post(skill.List("a", "b"), "Events").Code)
			require.Equal(t, 4, site.count("/notices"))
		})
	}
}
