package learn_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// writeWikiPage writes a page of a made-up product that is served under /docs.
func writeWikiPage(w http.ResponseWriter, content string) {
	_, _ = fmt.Fprint(w, `<!doctype html><meta name=generator content="QuillWiki 3.1"><base href="/docs/">`+
		`<script src="skins/quill.js"></script>`+content)
}

func TestASkillCarriesTheFingerprintOfAGuestsPagesAndKeepsItsID(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{"GET /docs/find": func(w http.ResponseWriter, r *http.Request, _ given) {
		writeWikiPage(w, `<p class=hit>All about `+r.FormValue("q")+`</p>`)
	}})
	find := func(word string) *browser {
		return site.browse("All about "+word, given{"word": word}).get("/docs/find?q=" + word)
	}
	s := teach(t, "Find a page", find("rope"), find("tar"))
	want := &skill.Product{Name: "QuillWiki", Version: "3.1", Prefix: "/docs", Marks: []string{"asset:/skins/quill.js", "generator:quillwiki"}}
	require.Equal(t, want, s.Product)
	require.Equal(t, skill.NewestFormat, s.Format)
	require.Equal(t, s.ID, sharing.ShapeOf(s.WithoutProduct()).ID())
}

func TestAFingerprintFromASignedInRecordingHoldsNothingOfTheAccount(t *testing.T) {
	t.Parallel()
	site := newPlannedSite(t, sessionRoutes{"GET /docs/find": func(w http.ResponseWriter, r *http.Request, _ given) {
		writeWikiPage(w, `<link rel=stylesheet href="users/solveig.css"><div id=solveig-drafts></div><a href="/docs/logout">Out</a>`+
			`<p class=hit>All about `+r.FormValue("q")+`</p>`)
	}})
	find := func(word string) *browser {
		return site.browse("All about "+word, given{"word": word}).get("/docs/find?q=" + word)
	}
	s := teach(t, "Find a page", find("rope"), find("tar"))
	require.NoError(t, product.CheckBreadth(*s.Product))
	require.NotContains(t, fmt.Sprint(s.Product), "solveig")
}
