package agent

import (
	"html"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/mask"
)

func TestAPageDoesNotShowTheTokensThatItsBrowserHolds(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Add("Set-Cookie", "a=x7Kq-2mPz_9RtV-4wLb8; HttpOnly")
		w.Header().Add("Set-Cookie", "last_viewed=Nantes2CarrotSeeds500")
		writePage(w, `<body><script>localStorage.authToken = '{"access":"eyJ0b2tlbiI6MTIzNDU2fQ7Zq"}'</script>`)
	})
	site.HandleFunc("/debug", func(w http.ResponseWriter, r *http.Request) {
		writePage(w, `<p>%s</p><script>document.write(localStorage.authToken)</script>`,
			html.EscapeString(r.Header.Get("Cookie")))
	})
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.act("goto", "", site.url+"/debug")
	require.Contains(t, page.Snapshot, "a="+mask.Mark+"; last_viewed=Nantes2CarrotSeeds500")
	require.Contains(t, page.Snapshot, `{"access":"`+mask.Mark+`"}`)
}

func TestASecretInAFieldCanBeReplacedButNotEditedIntoView(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	secret := html.EscapeString(clubPassword)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		writePage(w, `<input name=line value="%[1]s"><textarea name=lines>key: %[1]s</textarea><div contenteditable id=rich>%[1]s</div>`, secret)
	})
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	for _, field := range []string{`text "line"`, `textarea "lines"`, `text "rich"`} {
		page.act("click", page.ref(field), "")
		for _, key := range []string{"End", "Backspace", "ArrowLeft", "x"} {
			page.act("press", "", key)
		}
		require.NotContains(t, page.Snapshot, "gull")
		page.act("fill", page.ref(field), "plains")
		page.act("press", "", "Backspace")
		require.Contains(t, page.Snapshot, field+` = "plain"`)
	}
}
