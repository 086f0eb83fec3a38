package agent

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
)

func TestABoughtSkillsBrowserReachesOnlyThePrivateOriginsThatAreAllowed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		from    library.Source
		reaches bool
	}{
		// The market's URL only chooses the guard: a skill that was mended here asks no market for versions.
		"bought": {library.Source{MendedFrom: "https://market.invalid"}, false},
		"own":    {library.Source{}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop, site, private := newChandlery(t), newPageSite(t), newPageSite(t)
			t.Cleanup(shop.Sessions.CloseAll)
			private.page("/", "Private words")
			private.HandleFunc("/download", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Disposition", "attachment")
			})
			site.Handle("/away", http.RedirectHandler(private.url+"/redirect", http.StatusFound))
			site.Handle("/file", http.RedirectHandler(private.url+"/download", http.StatusFound))
			site.page("/{$}", `<a href=/away>Away</a>
				<button onclick="window.open('`+private.url+`/popup')">Popup</button><iframe src="`+private.url+`/frame"></iframe><img src="`+private.url+`/image"><script>Promise.allSettled([
				fetch('`+private.url+`/fetch'),
				new Promise((ended) => new WebSocket('`+strings.Replace(private.url, "http", "ws", 1)+`/socket').onclose = ended),
			]).then(() => document.body.append('All tried'))</script>`)
			_, err := shop.Home.ChangeSettings(func(s *home.Settings) error {
				s.PrivateOrigins = []string{site.url}
				return nil
			})
			require.NoError(t, err)
			broken := shop.search("goods", "search the goods")
			broken.Site, broken.Steps[0].Origin = strings.TrimPrefix(site.url, "http://"), site.url
			require.NoError(t, shop.Library.Install(broken, c.from))

			r := resolved(t, shop.Agent, wanting("search the goods", "rope"))
			require.Equal(t, resolve.CodePageOpen, r.Code, r.Notes)
			page := &reader{t, shop.Agent, *r.Page}
			page.act("wait", "", "All tried")
			page.click(`button "Popup"`)
			page.act("new_tab", "", private.url+"/tab")
			require.Equal(t, c.reaches, len(page.do(teach.Action{Kind: "new_tab", Value: site.url + "/file"}).Downloads) > 0)
			page.act("tab", "", "1")
			page.click(`link "Away"`)
			require.Equal(t, c.reaches, strings.Contains(page.Snapshot, "Private words"), page.Snapshot)
			for _, path := range []string{"/image", "/fetch", "/socket", "/redirect", "/frame", "/download", "/popup", "/tab"} {
				require.Equal(t, c.reaches, private.count(path) > 0, path)
			}
		})
	}
}
