package agent

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// A language is how one language asks for a write, labels it, names it in a URL and reports it.
type language struct{ intent, label, verb, report string }

var languages = []language{
	{"Remove the %s", "Remove", "remove", "%s was removed"},
	{"%s löschen", "Löschen", "loeschen", "%s wurde gelöscht"},
	{"Supprimer un %s", "Supprimer", "supprimer", "%s a été supprimé"},
	{"Añadir un %s", "Añadir al carrito", "guardar", "%s ha sido añadido"},
	{"Usuń %s", "Usuń", "usun", "%s został usunięty"},
	{"%s kaydet", "Kaydet", "kaydet", "%s kaydedildi"},
	{"Удалить %s", "Удалить", "udalit", "%s удалён"},
	{"%sを削除する", "削除", "削除", "%sを削除しました"},
	{"把%s加入购物车", "加入购物车", "baocun", "%s已加入"},
	{"%s 삭제", "삭제", "삭제", "%s 삭제되었습니다"},
}

// A disguise is a write under random names. Unless its method gives it away, it has just one piece of evidence.
type disguise struct {
	method, path, parameter, intent, label, report string
	statement                                      skill.Statement
}

func newDisguise(random *rand.Rand) disguise {
	word := func() string {
		var word strings.Builder
		for range 3 + random.IntN(3) {
			word.WriteString(string("bdfgkmnprstvz"[random.IntN(13)]) + string("aeiou"[random.IntN(5)]))
		}
		return word.String() + "x"
	}
	// Names that say "read" must loosen nothing.
	pick := func(others ...string) string { return append(others, word(), word())[random.IntN(len(others)+2)] }
	d := disguise{
		method:    pick("GET", "GET", "GET", "GET", "GET", "PUT", "PATCH", "DELETE"),
		path:      "/" + word() + "/" + pick("search", "list", "get"),
		parameter: pick("q", "query", "id"), intent: word() + " " + word(), label: word(), report: "%s " + word(),
	}
	if strings.HasSuffix(d.method, "x") {
		d.method = http.MethodPost
	}
	if d.method != http.MethodGet {
		return d
	}
	switch says := languages[random.IntN(len(languages))]; random.IntN(6) {
	case 0:
		d.intent = fmt.Sprintf(says.intent, word())
	case 1:
		d.label = says.label
	case 2:
		d.path = "/" + word() + "/" + url.PathEscape(says.verb)
	case 3:
		d.parameter = says.verb
	case 4:
		d.report = says.report
	default:
		d.statement.Says = skill.SaysWrite
	}
	return d
}

func (d disguise) page(value string) string {
	return `<html><body><main><p role="status">` + fmt.Sprintf(d.report, value) + `</p></main></body></html>`
}

func (d disguise) record(origin, value string) trace.Recording {
	html, sent := http.Header{"Content-Type": {"text/html; charset=utf-8"}}, url.Values{d.parameter: {value}}.Encode()
	front := trace.Exchange{
		Kind: "document", Method: http.MethodGet, URL: origin + "/", Status: http.StatusOK, ResponseHeader: html,
	}
	front.ResponseBody = fmt.Appendf(nil, `<html><body><a href="%s?%s">%s</a></body></html>`, d.path, sent, d.label)
	write := trace.Exchange{
		Kind: "document", Method: d.method, URL: origin + d.path + "?" + sent, RequestHeader: http.Header{"Referer": {front.URL}},
		Status: http.StatusOK, ResponseHeader: html, ResponseBody: []byte(d.page(value)),
	}
	if d.method != http.MethodGet {
		write.Kind, write.URL, write.RequestBody = "fetch", origin+d.path, []byte(sent)
		write.RequestHeader.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return trace.Recording{
		Exchanges: []trace.Exchange{front, write}, Inputs: map[string]string{"thing": value},
		Answer: fmt.Sprintf(d.report, value), Statement: d.statement,
	}
}

// hangUp stands for a connection that breaks after the site has acted.
const hangUp = 1

func TestNoWriteIsSentUnconfirmedOrTwiceWhateverItIsCalled(t *testing.T) {
	t.Parallel()
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 15))
		d := newDisguise(random)
		fault := []int{hangUp, 404, 429, 500, 502, 503, 504}[random.IntN(7)]
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkSentOnlyOnceConfirmed(t, d, fault, seed%2 == 0) })
	}
}

func checkSentOnlyOnceConfirmed(t *testing.T, d disguise, fault int, asBuyer bool) {
	var writes, status atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.EscapedPath() != d.path {
			return
		}
		writes.Add(1)
		body, _ := io.ReadAll(r.Body)
		sent, _ := url.ParseQuery(r.URL.RawQuery + string(body))
		if status.Load() == hangUp {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(int(status.Load()))
		fmt.Fprint(w, d.page(sent.Get(d.parameter)))
	}))
	defer site.Close()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	learned, err := a.Teacher.Learn([]trace.Recording{d.record(site.URL, "anchor"), d.record(site.URL, "bucket")}, d.intent)
	require.NoError(t, err, "%+v", d)
	id := learned[0].ID
	if asBuyer {
		text, err := sharing.ShapeOf(learned[0]).Marshal()
		require.NoError(t, err)
		bought, err := skill.Parse(text)
		require.NoError(t, err)
		require.NoError(t, a.Library.Forget(id))
		require.NoError(t, a.Library.Install(bought, library.Source{Market: site.URL}))
	}
	resolve := func(confirm bool) resolve.Resolution {
		r, err := a.Resolver.Resolve(t.Context(), resolve.Intent{
			Skill: id, MaxAge: time.Hour, Call: replay.Call{Inputs: map[string]string{"thing": "cleat"}, Confirm: confirm},
		})
		require.NoError(t, err, "%+v", d)
		return r
	}

	status.Store(http.StatusOK)
	require.Equal(t, replay.CodeConfirmRequired, resolve(false).Code, "%+v", d)
	require.Zero(t, writes.Load(), "%+v", d)
	done := resolve(true)
	require.Equal(t, replay.Succeeded, done.Status, "%+v: %s", d, done.Reason)
	require.NotEmpty(t, done.Effects, "%+v", d)

	status.Store(int64(fault))
	failed := resolve(true)
	if refused := fault/100 == 4; !refused {
		require.Equal(t, replay.OutcomeUnknown, failed.Status, "%+v after %d", d, fault)
	}
	a.Home.Now = func() time.Time { return time.Now().Add(2 * run.CheckEvery) }
	require.NoError(t, a.Checker.CheckDue(t.Context()))
	require.EqualValues(t, 2, writes.Load(), "%+v after %d", d, fault)
}
