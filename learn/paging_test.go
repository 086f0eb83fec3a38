package learn_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// fiveInPairs serves five rows, two to a page, and tells of the next page in one style.
func fiveInPairs(style string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Q, After string }
		if json.NewDecoder(r.Body).Decode(&asked) != nil {
			asked.Q = r.FormValue("q")
		}
		from, _ := strconv.Atoi(r.FormValue("offset") + r.FormValue("cursor") + asked.After)
		if page, err := strconv.Atoi(r.FormValue("page")); err == nil {
			from = 2 * (page - 1)
		}
		rows, table := []map[string]string{}, "<table><tr><th>name"
		for i := from; i < min(5, from+2); i++ {
			name := asked.Q + strconv.Itoa(i)
			rows, table = append(rows, map[string]string{"name": name}), table+"<tr><td>"+name
		}
		next, link, anchor := "", "", ""
		if from+2 < 5 {
			next = strconv.Itoa(from + 2)
			link = "/search?q=" + asked.Q + "&offset=" + next
			anchor = `<a href="` + link + `">Next page</a>`
		}
		body := map[string]any{"items": rows}
		switch style {
		case "anchor":
			writePage(w, table+"</table>"+anchor)
			return
		case "header":
			if link != "" {
				w.Header().Set("Link", `</search>; rel="first", <`+link+`>; rel="next"`)
			}
		case "link":
			body["next"] = link
		case "cursor":
			body["next_cursor"] = next
		case "offset":
			body["total"] = 5
		}
		writeJSON(w, body)
	}
}

func TestPagesAreFollowedAndJoined(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ style, first, later, by string }{
		{"page", "&per_page=2", "&per_page=2&page=2&sort=name", skill.ByPage}, {"offset", "&offset=0&limit=2", "", skill.ByOffset},
		{"cursor", "", "&cursor=2", skill.ByCursor}, {"cursor", "body", "", skill.ByCursor},
		{"link", "", "", skill.ByLink}, {"header", "", "", skill.ByLink}, {"anchor", "", "", skill.ByLink},
	} {
		site := serveInTurn(t, fiveInPairs(c.style))
		var browsers []*browser
		for _, word := range []string{"rope", "canvas"} {
			b := site.browse(t, word+"0 "+word+"1", map[string]string{"word": word})
			if c.first == "body" {
				b.send("/search", `{"q":"`+word+`","after":null}`).send("/search", `{"q":"`+word+`","after":"2"}`)
			} else {
				b.get("/search?q=" + word + c.first)
			}
			if c.later != "" {
				b.get("/search?q=" + word + c.later)
			}
			browsers = append(browsers, b)
		}
		s := teach(t, "Find stock", browsers...)
		require.NotNil(t, s.Paging, c)
		require.Equal(t, c.by, s.Paging.By, c)
		require.Equal(t, skill.EdgePagination, s.Graph[0].Kind)
		for pages, want := range map[int]int{0: 2, 2: 4, 9: 5} {
			result := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: findTar.Inputs, Pages: pages})
			var rows []struct{ Name string }
			require.NoError(t, json.Unmarshal(result.Result, &rows), result.Reason)
			require.Len(t, rows, want, c)
			require.Equal(t, fmt.Sprint("tar", want-1), rows[want-1].Name)
			require.Equal(t, want < 5, result.More, c)
		}
		if c.style == "page" {
			plan := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"word": "tar", "sort": "age", "per_page": "9"}, DryRun: true})
			require.Equal(t, site.URL+"/search?q=tar&per_page=9&sort=age", plan.Requests[0].URL)
		}
	}
}

func TestASurveysSkillsAreRelated(t *testing.T) {
	t.Parallel()
	var recording trace.Recording
	for i, x := range [][2]string{
		{"/api/boats", `{"boats":[{"id":7001}]}`}, {"/api/tides", `{"high":"noon"}`},
		{"/api/boats/7001", `{"id":7001,"owner":9002}`}, {"/api/people/9002", `{"id":9002}`},
	} {
		call := exchange(http.MethodGet, "https://marina.example"+x[0], "", x[1])
		call.Started = call.Started.Add(time.Duration(max(1, i)) * time.Second)
		recording.Exchanges = append(recording.Exchanges, call)
	}
	skills, err := learn.Learn([]trace.Recording{recording}, "")
	require.NoError(t, err)
	const boat = "GET https://marina.example/api/boats/{}"
	require.Equal(t, []skill.Edge{{Kind: skill.EdgeData, From: boat, To: skills[3].ID}, {Kind: skill.EdgeParent, From: skills[0].ID, To: boat}}, skills[2].Graph)
	require.Equal(t, []skill.Edge{{Kind: skill.EdgePrefetch, From: skills[0].ID, To: "GET https://marina.example/api/tides"}}, skills[1].Graph)
	require.Equal(t, "Read boats by boat, returning id, owner", skills[2].Steps[0].Description)
	files, err := export.Files(sharing.ShapeOf(skills[2]))
	require.NoError(t, err)
	for _, name := range []string{"skill.yaml", "SKILL.md", "openapi.json"} {
		require.Contains(t, string(files[name]), skills[3].ID, name)
	}
}

func TestAListIsWholeHoweverManyOfItsPagesWereLoaded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		style, first, later string
		// needsTurn marks a site whose first page does not show how to ask for the second.
		needsTurn bool
	}{
		"null cursor":   {"cursor", `{"q":"WORD","after":null}`, `{"q":"WORD","after":"AT"}`, false},
		"empty cursor":  {"cursor", `{"q":"WORD","after":""}`, `{"q":"WORD","after":"AT"}`, false},
		"absent cursor": {"cursor", `{"q":"WORD"}`, `{"q":"WORD","after":"AT"}`, true},
		"query cursor":  {"cursor", "?q=WORD", "?q=WORD&cursor=AT", true},
		"offset":        {"offset", "?q=WORD&offset=0", "?q=WORD&offset=AT", false},
		"link":          {"link", "?q=WORD", "?q=WORD&offset=AT", false},
		"header":        {"header", "?q=WORD", "?q=WORD&offset=AT", false},
	} {
		site := serveInTurn(t, fiveInPairs(c.style))
		// Each number is one recording's clicks.
		for _, clicks := range [][]int{{0}, {1}, {2}, {0, 1}, {2, 0}, {1, 2}} {
			var browsers []*browser
			for i, last := range clicks {
				word := []string{"rope", "canvas"}[i]
				var shown []string
				for row := range min(5, 2*last+2) {
					shown = append(shown, word+strconv.Itoa(row))
				}
				b := site.browse(t, strings.Join(shown, "\n"), map[string]string{"word": word})
				for page, asked := 0, c.first; page <= last; page, asked = page+1, c.later {
					if asked = strings.NewReplacer("WORD", word, "AT", strconv.Itoa(2*page)).Replace(asked); asked[0] == '?' {
						b.get("/search" + asked)
					} else {
						b.send("/search", asked)
					}
				}
				browsers = append(browsers, b)
			}
			s := teach(t, "Find stock", browsers...)
			result := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: findTar.Inputs, Pages: 9})
			if c.needsTurn && slices.Equal(clicks, []int{0}) {
				require.JSONEq(t, `[{"name":"tar0"},{"name":"tar1"}]`, string(result.Result), name)
				require.True(t, result.More, name)
				require.Equal(t, replay.CannotReadOn, result.Next.String(), name)
				continue
			}
			require.JSONEq(t, `[{"name":"tar0"},{"name":"tar1"},{"name":"tar2"},{"name":"tar3"},{"name":"tar4"}]`,
				string(result.Result), "%s %v: %s", name, clicks, result.Reason)
			require.False(t, result.More, "%s %v", name, clicks)
		}
	}
}

func TestATaskThatAsksForALaterPageGetsThatPage(t *testing.T) {
	t.Parallel()
	site := serveInTurn(t, fiveInPairs("link"))
	second := func(word string) *browser {
		return site.browse(t, word+"2\n"+word+"3", map[string]string{"word": word}).
			get("/search?q=" + word).get("/search?q=" + word + "&offset=2")
	}
	for _, intent := range []string{"Find stock, and show the second page", "Show page 2 of the stock", "Zeige die zweite Seite", "A later page of stock"} {
		s := teach(t, intent, second("rope"), second("canvas"))
		result := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: findTar.Inputs})
		require.JSONEq(t, `[{"name":"tar2"},{"name":"tar3"}]`, string(result.Result), intent)
	}
}

func TestAnAnswerThatOnlyALaterPageHoldsNeverGivesTheFirst(t *testing.T) {
	t.Parallel()
	for _, style := range []string{"link", "header", "anchor", "offset"} {
		site := serveInTurn(t, fiveInPairs(style))
		turned := func(word, answer string) *browser {
			return site.browse(t, answer, map[string]string{"word": word}).get("/search?q=" + word).get("/search?q=" + word + "&offset=2")
		}
		for _, intent := range []string{"Show the following batch of stock", "Näytä varaston toinen sivu", "Find stock"} {
			_, err := learn.Learn([]trace.Recording{
				turned("rope", "rope2\nrope3").recording, turned("canvas", "canvas2\ncanvas3").recording,
			}, intent)
			require.ErrorContains(t, err, "on a later page", "%s: %s", style, intent)
		}
		// The teacher turned the page only to show how.
		s := teach(t, "Find stock", turned("rope", "rope0\nrope1"), turned("canvas", "canvas0\ncanvas1"))
		result := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: findTar.Inputs, Pages: 2})
		require.JSONEq(t, `[{"name":"tar0"},{"name":"tar1"},{"name":"tar2"},{"name":"tar3"}]`, string(result.Result), style)
	}
}
