package agent

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/mask"
)

func TestAWaitConfirmsNoPartOfAMaskedSecret(t *testing.T) {
	t.Parallel()
	const token = "tk7Qm2Zx9LpR4vBn8sWd3Yc6"
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "sid="+token+"; HttpOnly")
		writePage(w, `<p>Your key is %[1]s</p><input aria-label=Copy value=%[1]s><p>See /reset?token=Zq81Lm40Xc72&password=tern</p>
			<form><input name=user><input type=password name=pass><button>Sign in</button></form>`, token)
	})
	require.NoError(t, a.Vault.SetLogin(site.url, "marabou", clubPassword))
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.act("login", page.ref(`text "user"`), "")
	require.NotRegexp(t, "tk7Q|Zq81|marab", page.Snapshot)

	// Each of these returns at once for a wrong guess, and so it must for a right one.
	for _, guess := range []teach.Action{
		{Value: "is " + token[:5]},
		{Value: "?token=Zq81Lm40X"},
		{Value: "&password=t"},
		{Value: token[:5], Ref: page.ref("Your key")},
		{Value: token[:5], Ref: page.ref(`text "Copy"`)},
		{Value: "mara", Ref: page.ref(`text "user"`)},
	} {
		guess.Kind = "wait_gone"
		page.do(guess)
	}
	page.act("wait", "", "your KEY is")
	page.act("wait", page.ref("Your key"), "")
	page.act("wait", page.ref("Your key"), "key is")
}

func TestATokenThatAPageKeepsOnlyInMemoryIsMasked(t *testing.T) {
	t.Parallel()
	const bearer, key, logged = "tk7Qm2Zx9LpR4vBn8sWd3Yc6", "ak2Hs8Jw5NfK1gTa6uEe9Xb4", "rt5Vc1Nb7Mk3Jh9Gf2Ds8Aq4"
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", fmt.Sprintf(`<body><script>(async () => {
		const bearer = %q, key = %q;
		await fetch('/api/me', {headers: {Authorization: 'Bearer ' + bearer, 'X-Api-Key': key}});
		await fetch('/events/' + bearer);
		console.error('the call with ' + key + ' failed', {status: 404, refresh_token: %q});
		document.body.append('ready');
	})()</script>`, bearer, key, logged))
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.act("wait", "", "ready")
	errs, err := a.Sessions.Errors(t.Context(), page.Session, 0)
	require.NoError(t, err)
	requests, err := a.Sessions.Requests(t.Context(), page.Session, 0)
	require.NoError(t, err)
	shown := strings.Join(append(errs.Errors, requests.Requests...), "\n")
	require.NotRegexp(t, bearer+"|"+key+"|"+logged, shown)
	require.Contains(t, shown, "/events/"+mask.Mark)
	require.Contains(t, shown, "status: 404")
}

func TestAScreenshotCoversASecretInAnEmbeddedDocument(t *testing.T) {
	t.Parallel()
	const token = "tk7Qm2Zx9LpR4vBn8sWd3Yc6"
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "sid="+token+"; HttpOnly")
		writePage(w, `<style>object, embed {position: fixed; left: 0; width: 900px; height: 100px}</style>
			<object data=/key style="top: 0"></object><embed src=/key type=text/html style="top: 100px"><p style="margin-top: 300px">Keys`)
	})
	site.page("/key", `<body style="margin: 0; font: 40px monospace; color: red">`+token)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	shot, err := a.Sessions.Screenshot(t.Context(), page.Session)
	require.NoError(t, err)
	require.Equal(t, 2, site.count("/key"))
	picture, err := jpeg.Decode(bytes.NewReader(shot.Screenshot))
	require.NoError(t, err)
	for y := range 200 {
		for x := range picture.Bounds().Dx() {
			if red, green, _, _ := picture.At(x, y).RGBA(); red > green+0x8000 {
				t.Fatalf("the key's red letters show at %d, %d", x, y)
			}
		}
	}
}
