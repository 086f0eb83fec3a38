package learn_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

const (
	tagSelect = `<select multiple name="tags"><option value=3>Urgent<option value=5>Newsletter<option value=8>For sale` +
		`<option value=1>Events</select>`
	tagBoxes = `<input type=hidden name="tags[]" value=""><label><input type=checkbox name="tags[]" value=3> Urgent</label>` +
		`<label><input type=checkbox name="tags[]" value=5> Newsletter</label>` +
		`<label><input type=checkbox name="tags[]" value=8> For sale</label>` +
		`<label><input type=checkbox name="tags[]" value=1> Events</label>`
	tagBoxesBesideLabels = `<input type=checkbox name=tags id=a value=3><label for=a>Urgent</label>` +
		`<input type=checkbox name=tags id=b value=5><label for=b>Newsletter</label>` +
		`<input type=checkbox name=tags id=c value=8><label for=c>For sale</label>` +
		`<input type=checkbox name=tags id=d value=1><label for=d>Events</label>`
	tagData = `{"tags":[{"id":3,"name":"Urgent"},{"id":5,"name":"Newsletter"},{"id":8,"name":"For sale"},{"id":1,"name":"Events"}]}`
)

// A board offers its tags in one response, and keeps what its latest other request sent.
type board struct {
	url, menu string
	sent      atomic.Value
}

func newBoard(t *testing.T, menu string) *board {
	b := &board{menu: menu}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/new" {
			w.Header().Set("Content-Type", b.menuType())
			_, _ = io.WriteString(w, menu)
			return
		}
		body, _ := io.ReadAll(r.Body)
		sent, _ := url.QueryUnescape(r.URL.RawQuery + string(body))
		b.sent.Store(sent)
		writeJSON(w, map[string]string{"state": "Pinned upon the board", "place": "harbour office"})
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *board) menuType() string {
	if strings.HasPrefix(b.menu, "{") {
		return "application/json"
	}
	return "text/html"
}

// recording sends a query if the text starts with a question mark, and otherwise posts it.
func (b *board) recording(tags, sent string) trace.Recording {
	typed := func(media string) http.Header { return http.Header{"Content-Type": {media}} }
	last := trace.Exchange{
		Kind: "fetch", Method: http.MethodPost, URL: b.url + "/notices", Status: http.StatusOK,
		RequestHeader: typed("application/x-www-form-urlencoded"), RequestBody: []byte(sent),
		ResponseHeader: typed("application/json"), ResponseBody: []byte(`{"state":"Pinned upon the board","place":"harbour office"}`),
	}
	switch sent[0] {
	case '?':
		last.Method, last.URL, last.RequestHeader, last.RequestBody = http.MethodGet, last.URL+sent, nil, nil
	case '{':
		last.RequestHeader = typed("application/json")
	}
	menu := trace.Exchange{
		Kind: "document", Method: http.MethodGet, URL: b.url + "/new", Status: http.StatusOK,
		ResponseHeader: typed(b.menuType()), ResponseBody: []byte(b.menu),
	}
	return trace.Recording{
		Exchanges: []trace.Exchange{menu, last}, Inputs: map[string]string{"tags": tags}, Answer: "Pinned upon the board harbour office",
	}
}

// learned returns the skill as its buyer would read it.
func (b *board) learned(t *testing.T, recordings ...trace.Recording) *skill.Skill {
	skills, err := learn.Learn(recordings, "")
	require.NoError(t, err)
	files, err := export.Files(sharing.ShapeOf(skills[0]))
	require.NoError(t, err)
	require.Contains(t, string(files["api.ts"]), `"tags": string[];`)
	s, err := skill.Parse(files["skill.yaml"])
	require.NoError(t, err)
	require.Equal(t, skill.NewestFormat, s.Format)
	require.Equal(t, []skill.Input{{Name: "tags", Type: skill.TypeArray, Required: true}}, s.Inputs)
	return s
}

func (b *board) run(t *testing.T, s *skill.Skill, tags string) replay.Result {
	b.sent.Store("nothing")
	return new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"tags": tags}, Confirm: true})
}

func TestAListSendsJustItsItemsHoweverTheSiteWritesThem(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ menu, recorded, one, three, none string }{
		"a repeated field":     {tagSelect, "tags=3&tags=5&go=1", "tags=8&go=1", "tags=1&tags=3&tags=8&go=1", "go=1"},
		"a repeated parameter": {tagSelect, "?tags=3&tags=5", "tags=8", "tags=1&tags=3&tags=8", ""},
		"brackets and a blank": {tagBoxes, "tags[]=&tags[]=3&tags[]=5", "tags[]=&tags[]=8", "tags[]=&tags[]=1&tags[]=3&tags[]=8", "tags[]="},
		"labels beside boxes":  {tagBoxesBesideLabels, "tags=3&tags=5", "tags=8", "tags=1&tags=3&tags=8", ""},
		"positions in names":   {tagSelect, "t[0]=3&t[1]=5", "t[0]=8", "t[0]=1&t[1]=3&t[2]=8", ""},
		"a joined parameter":   {tagSelect, "?tags=3,5", "tags=8", "tags=1,3,8", "tags="},
		"an array in a query":  {tagSelect, `?tags=["3","5"]`, `tags=["8"]`, `tags=["1","3","8"]`, "tags=[]"},
		"a JSON array":         {tagBoxes, `{"tags":["3","5"],"go":true}`, `{"tags":["8"],"go":true}`, `{"tags":["1","3","8"],"go":true}`, `{"tags":[],"go":true}`},
		"ids from data":        {tagData, `{"ids":[3,5]}`, `{"ids":[8]}`, `{"ids":[1,3,8]}`, `{"ids":[]}`},
		"objects":              {tagData, `{"t":[{"id":3},{"id":5}]}`, `{"t":[{"id":8}]}`, `{"t":[{"id":1},{"id":3},{"id":8}]}`, `{"t":[]}`},
		"joined in JSON":       {tagData, `{"tags":"3|5"}`, `{"tags":"8"}`, `{"tags":"1|3|8"}`, `{"tags":""}`},
		"options with no value": {
			`<select multiple name=tags><option>Urgent<option>Newsletter<option>For sale<option>Events</select>`,
			"tags=Urgent&tags=Newsletter", "tags=For sale", "tags=Events&tags=Urgent&tags=For sale", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBoard(t, c.menu)
			s := b.learned(t, b.recording(`["Newsletter", "Urgent"]`, c.recorded))
			for tags, want := range map[string]string{"For sale": c.one, skill.List("Events", "Urgent", "For sale"): c.three, "": c.none} {
				result := b.run(t, s, tags)
				require.Equal(t, replay.Succeeded, result.Status, result.Reason)
				require.Equal(t, want, b.sent.Load())
				planned := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"tags": tags}, DryRun: true})
				require.Equal(t, replay.Planned, planned.Status, planned.Reason)
			}
			require.Equal(t, replay.CodeInvalidInput, b.run(t, s, skill.List("Urgent", "News")).Code)
			require.Equal(t, "nothing", b.sent.Load())
		})
	}
}

func TestAListThatNoMenuOffersIsSentAsItIsGiven(t *testing.T) {
	t.Parallel()
	b := newBoard(t, "<input name=tags>")
	s := b.learned(t, b.recording(skill.List("oak", "ash"), "tags=oak,ash"))
	require.Equal(t, replay.Succeeded, b.run(t, s, skill.List("elm", "a&b", "yew")).Status)
	require.Equal(t, "tags=elm,a&b,yew", b.sent.Load())
	require.Equal(t, replay.CodeInvalidInput, b.run(t, s, skill.List("elm,yew")).Code, "the site would read two")
}

func TestOneItemDoesNotShowHowSeveralAreSent(t *testing.T) {
	t.Parallel()
	b := newBoard(t, tagSelect)
	lone := b.recording(skill.List("Events"), "draft=1&tags=1")
	s := b.learned(t, lone)
	require.Equal(t, replay.Succeeded, b.run(t, s, "Urgent").Status)
	require.Equal(t, "draft=1&tags=3", b.sent.Load())
	require.Equal(t, replay.CodeInvalidInput, b.run(t, s, skill.List("Urgent", "Events")).Code)

	s = b.learned(t, lone, b.recording(skill.List("Urgent", "For sale"), "draft=1&tags=3,8"))
	require.Equal(t, replay.Succeeded, b.run(t, s, skill.List("Newsletter", "Events")).Status)
	require.Equal(t, "draft=1&tags=5,1", b.sent.Load())
}

func TestAListThatLeavesOutAChosenOptionIsRefused(t *testing.T) {
	t.Parallel()
	b := newBoard(t, tagSelect)
	_, err := learn.Learn([]trace.Recording{b.recording(skill.List("Urgent", "Events"), "tags=3&tags=5&tags=1")}, "")
	require.ErrorContains(t, err, "name every option that is chosen")
}

func TestAddingAnOptionToARecordKeepsThatRecordsOthers(t *testing.T) {
	t.Parallel()
	form := func(selected ...string) string {
		menu := tagSelect
		for _, value := range selected {
			menu = strings.Replace(menu, "value="+value, "selected value="+value, 1)
		}
		return "<form method=post action=/notices>" + menu + "</form>"
	}
	b := newBoard(t, form("5", "1"))
	taught := b.recording("For sale", "tags=3&tags=8")
	taught.Inputs["notice"], taught.Exchanges[0].ResponseBody = "regatta", []byte(form("3"))
	taught.Exchanges[0].URL += "?notice=regatta"
	taught.Exchanges[1].URL += "?notice=regatta"
	skills, err := learn.Learn([]trace.Recording{taught}, "Add a tag to a notice")
	require.NoError(t, err)
	call := replay.Call{Inputs: map[string]string{"notice": "raffle", "tags": "Urgent"}, Confirm: true}
	result := new(replay.Runner).Run(t.Context(), skills[0], call)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, "notice=raffle"+"tags=3&tags=5&tags=1", b.sent.Load())
}
