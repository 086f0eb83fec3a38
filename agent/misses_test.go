package agent

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const lotLookup = "Look up a seed lot"

var lots = map[string]string{"LT70011": "8484", "LT70022": "5602"}

// lotRegister's form goes to /find, and each lot has a page.
func lotRegister(t *testing.T, find http.HandlerFunc) *pageSite {
	site := newPageSite(t)
	site.page("/{$}", `<form action=/find><label>Lot <input name=code></label><button>Check</button></form>`)
	site.HandleFunc("/find", find)
	site.page("/lots", `<main><p>That one is unknown here.</p><h1>Lots</h1><table><tr><th>Crop<th>Bed<tr><td>Kale<td>North<tr><td>Leek<td>South</table></main>`)
	for code, id := range lots {
		site.page("/lots/"+id, fmt.Sprintf(`<main><h1>Crop %s</h1><dl><dt>Code<dd>%s<dt>Shelf<dd>shelf%[1]s</dl></main>`, id, code))
	}
	return site
}

func (r *reader) finishRead(intent, answer, word string) (teach.Browsed, error) {
	return r.agent.Sessions.Finish(r.t.Context(), r.Session, teach.Finish{
		Description: intent, Answer: r.ref(answer), Inputs: map[string]string{"word": word}, KeepOpen: true,
		Statement: skill.Statement{Says: skill.SaysRead},
	})
}

func TestALookupThatMissesIsNotHealed(t *testing.T) {
	t.Parallel()
	for want, find := range map[replay.Code]http.HandlerFunc{
		replay.CodeNotFound: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, strings.TrimSuffix("/lots/"+lots[r.FormValue("code")], "/"), http.StatusFound)
		},
		replay.CodeNoMatch: func(w http.ResponseWriter, r *http.Request) {
			code := r.FormValue("code")
			if lots[code] == "" {
				code = "LT70011"
			}
			writePage(w, `<ul><li><a href="/lots/%s">%s</a></ul>`, lots[code], code)
		},
	} {
		a, site := browsingAgent(t), lotRegister(t, find)
		page := readPage(t, a, teach.PageRequest{URL: site.url})
		page.act("fill", page.ref(`text "Lot"`), "LT70011")
		if page.click(`button "Check"`); want == replay.CodeNoMatch {
			page.click(`link "LT70011"`)
		}
		browsed, err := page.finishRead(lotLookup, "<main>", "LT70011")
		require.NoError(t, err)

		loads, unknown := site.count("/"), wanting(lotLookup, "LT70099")
		miss := resolved(t, a, unknown)
		require.Equal(t, want, miss.Code, miss.Reason)
		require.Empty(t, miss.Healed)
		require.Equal(t, loads, site.count("/"), "no browser was needed")
		require.Contains(t, string(resolved(t, a, wanting(lotLookup, "LT70022")).Result.Result), "shelf5602")

		if want == replay.CodeNotFound {
			entry, err := a.Library.Get(browsed.Skill)
			require.NoError(t, err)
			shown, _ := browser.New(a.Home, a.Vault).Render(t.Context(), entry, a.Library.Task(browsed.Skill), unknown.Inputs)
			require.Equal(t, want, shown.Code, "nor is the list an answer in a browser")
			require.Empty(t, shown.Result)
		}
	}
}

func TestARenderedListIsLoadedToItsEndWhateverItsLength(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", `<form><label>Seed <input></label></form><ul></ul><button id=more hidden>Load more</button><script>
		const list = document.querySelector('ul'), word = () => document.querySelector('input').value;
		more.onclick = () => {
			list.insertAdjacentHTML('beforeend', '<li>' + btoa(word()) + 'x' + list.children.length);
			more.hidden = list.children.length >= word().length;
		};
		document.forms[0].onsubmit = (e) => { e.preventDefault(); more.onclick(); };</script>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.act("fill", page.ref(`text "Seed"`), "pea")
	page.act("press", "", "Enter")
	page.click(`button "Load more"`)
	page.click(`button "Load more"`)
	browsed, err := page.finishRead(packetSearch, "<ul>", "pea")
	require.NoError(t, err)
	require.Equal(t, replay.ViaRendered, browsed.Via)
	for _, word := range []string{"q", "leek"} {
		r := resolved(t, a, resolve.Intent{Skill: browsed.Skill, Call: wanting("", word).Call})
		require.Contains(t, string(r.Result.Result), fmt.Sprintf(`x%d"`, len(word)-1), r.Reason)
		require.False(t, r.More)
	}
}

func TestASecondExampleThatDisagreesLeavesTheSkillAsItWas(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", searchPage(`await (await fetch((word === 'leek' ? '/old/stock/list' : '/packets') + '?q=' + word)).json()`))
	site.HandleFunc("/packets", writePackets)
	site.HandleFunc("/old/stock/list", writePackets)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	search := func(word string) (teach.Browsed, error) {
		page.act("fill", page.ref(`text "Seed"`), word)
		page.act("press", "", "Enter")
		return page.finishRead(packetSearch, "<ul>", word)
	}
	first, err := search("kale")
	require.NoError(t, err)
	_, err = search("leek")
	require.ErrorContains(t, err, "stays as it was")
	r := resolved(t, a, wanting(packetSearch, "chard"))
	requirePackets(t, r, replay.ViaHTTP, "chard")
	require.Equal(t, first.Skill, r.Skill)
}
