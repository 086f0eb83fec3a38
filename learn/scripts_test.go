package learn_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

// A build names a site's files and ids anew each time that it is made.
type build struct{ atomic.Int32 }

// fill puts this build's values in place of ID, OTHER and FILE.
func (b *build) fill(text string) string {
	id := func(name string) string {
		return fmt.Sprintf("40%.20x", sha256.Sum256(fmt.Append(nil, name, b.Load())))
	}
	return strings.NewReplacer("ID", id("id"), "OTHER", id("other"), "FILE", id("file")[:10]).Replace(text)
}

func TestAnIDInAScriptIsFoundAgainAfterABuild(t *testing.T) {
	t.Parallel()
	const (
		tag     = `<script src="/js/main.js"></script><script src="/js/FILE.js"></script><script src="https://cdn.example/x.js"></script>`
		actions = `let a=(0,t.createServerReference)("OTHER",t.callServer,void 0,t.findSourceMapURL,"removeWare"),` +
			`b=(0,t.createServerReference)("ID",t.callServer,void 0,t.findSourceMapURL,"findWare");`
	)
	for name, c := range map[string]struct{ media, page, script, header string }{
		"a server action":    {asHTML, tag, actions, "Next-Action"},
		"named by a flight":  {asFlight, "1:I[7,[\"/js/FILE.js\"],\"default\"]\n0:[\"$\",\"$L1\",null,{}]\n", actions, "Next-Action"},
		"in an import":       {asHTML, `<script type="module" src="/js/main.js"></script>`, actions, "Next-Action"},
		"a query's id":       {asHTML, tag, `[{queryId:"OTHER",operationName:"Basket"},{queryId:"ID",operationName:"Ware"}]`, "X-Query"},
		"a key, by its name": {asHTML, tag, `const c={mapKey:"OTHER",searchKey:"ID"};`, "X-Api-Key"},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site, current := newStore(t), &build{}
			var isGone atomic.Bool
			site.HandleFunc("/start", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.media)
				fmt.Fprint(w, current.fill(c.page))
			})
			site.HandleFunc("/js/", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/javascript")
				files := map[string]string{"/js/main.js": `const page=()=>import("./FILE.js");`, current.fill("/js/FILE.js"): c.script}
				if !isGone.Load() {
					fmt.Fprint(w, current.fill(files[r.URL.Path]))
				}
			})
			site.serveWare("/find", "true NAME", `{"shelf":"SHELF"}`, func(r *http.Request) string {
				return fmt.Sprint(r.Header.Get(c.header) == current.fill("ID"), " ", nameAsked(r))
			})
			s := site.teach(t, recordings, func(b *browser, w ware) {
				b.get("/start").get("/js/main.js").get(current.fill("/js/FILE.js")).header.Set(c.header, current.fill("ID"))
				b.get("/find?q=" + w.name)
			})
			current.Add(1)
			requireUnseenShelf(t, s)
			isGone.Store(true)
			require.Equal(t, replay.CodeChanged, run(t, s, "name", "pitch").Code)
		})
	}
}
