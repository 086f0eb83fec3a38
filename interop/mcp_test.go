//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/demo/datasette"
)

const plantSearch = "search plants by word"

func TestATaskDoneWithTheBrowseToolsIsThenOneCallWithNoBrowser(t *testing.T) {
	browsersStarted, site := installWayfare(t), startDatasette(t)
	host := startMCPHost(t, hostSetup{})
	first := host.call("run", plantTask(site.URL, "fern"))
	require.NotNil(t, first.Page, first.Text)
	searchInPage(host, *first.Page, "fern")
	require.Equal(t, 1, browsersStarted())

	// The same host goes on, and then a new one over the other transport.
	overHTTP := startMCPHost(t, hostSetup{URL: serveLocalAPI(t) + "/mcp", Token: localToken, Sessionless: true})
	for word, host := range map[string]mcpHost{"juniper": host, "glasshouse": overHTTP} {
		before, err := site.Requests()
		require.NoError(t, err)
		requirePlantsOverHTTP(t, host.call("run", plantTask(site.URL, word)), word)
		after, err := site.Requests()
		require.NoError(t, err)
		require.Len(t, after, len(before)+1)
	}
	require.Equal(t, 1, browsersStarted())
	require.Equal(t, "warm", host.call("discover", arguments{"intent": plantSearch}).Candidates[0].Warmth)
}

func TestASkillHealsWhenItsSiteChanges(t *testing.T) {
	browsersStarted, site := installWayfare(t), startChangingSite(t)
	host := startMCPHost(t, hostSetup{Sessionless: true})
	page := host.call("browse_open", plantTask(site.URL, "fern"))
	searchInPage(host, page.openPage, "fern")
	requireMended := func(word string) {
		t.Helper()
		before := browsersStarted()
		requirePlantsOverHTTP(t, host.call("run", plantTask(site.URL, word)), word)
		require.Equal(t, before, browsersStarted())
	}
	requireMended("juniper")

	// The form leads elsewhere, but the same steps still do the task.
	site.release.Store(&release{searchPath: "/catalogue/find"})
	healed := host.call("run", plantTask(site.URL, "poppy"))
	require.Equal(t, "browser", healed.Healed, healed.Text)
	requirePlantsShown(t, healed, "poppy")
	requireMended("willow")

	// Now the page is another too, so the agent is handed it.
	site.release.Store(&release{searchPath: "/v3/lookup", redesigned: true})
	handed := host.call("run", plantTask(site.URL, "sedge"))
	require.NotNil(t, handed.Page, handed.Text)
	searchInPage(host, *handed.Page, "sedge")
	requireMended("laurel")
	require.Len(t, host.call("discover", arguments{}).Candidates, 1)
}

func TestTheOfficialClientPutsAWriteToThePerson(t *testing.T) {
	installWayfare(t)
	var orders atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		orders.Add(1)
		fmt.Fprintf(w, `{"receipt":"receipt for %s"}`, r.PostFormValue("q"))
	}))
	defer site.Close()
	har := filepath.Join(t.TempDir(), "order.har")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{
		"request":{"method":"POST","url":"%s/orders","postData":{"mimeType":"application/x-www-form-urlencoded","text":"q=rope"}},
		"response":{"status":200,"content":{"text":"{\"receipt\":\"receipt for rope\"}"}}}]}}`, site.URL), 0o600))
	recording := arguments{"har": har, "inputs": arguments{"item": "rope"}, "answer": "receipt for rope"}
	startMCPHost(t, hostSetup{}).call("learn", arguments{"intent": "order", "recordings": []arguments{recording}})

	ownServer := serveLocalAPI(t) + "/v1/sites/" + site.Listener.Addr().String() + "/mcp"
	for _, setup := range []hostSetup{{}, {Sessionless: true}, {ownServer, localToken, false}, {ownServer, localToken, true}} {
		tool, args := "order", arguments{"inputs": arguments{"item": "tar"}}
		if setup.URL == "" {
			tool, args["intent"] = "run", "order"
		}
		got := startMCPHost(t, setup).call(tool, args)
		require.JSONEq(t, `{"receipt": "receipt for tar"}`, string(got.Result), got.Text)
		require.Len(t, got.Questions, 1)
		require.Contains(t, got.Questions[0], `q = "tar"`)
		require.EqualValues(t, 1, orders.Swap(0))
	}
}

func TestTheLocalAPIsDocumentsPassTheValidator(t *testing.T) {
	tools, site := newExportTools(t), stockSite(t)
	t.Setenv("WAYFARE_TOKEN", localToken)
	tools.learn(t, site, awkwardIntents[1])
	api := serveLocalAPI(t)
	for _, path := range []string{"/v1", "/v1/sites/" + strings.TrimPrefix(site, "http://")} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, api+path+"/openapi.json", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+localToken)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		document, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		file := filepath.Join(t.TempDir(), "openapi.json")
		require.NoError(t, os.WriteFile(file, document, 0o600))
		tools.validateOpenAPI(t, file)
	}
}

func startDatasette(t *testing.T) *datasette.Server {
	site, err := datasette.Start(t.Context(), t.TempDir(), t.Output())
	require.NoError(t, err)
	t.Cleanup(site.Stop)
	return site
}

func plantTask(origin, word string) arguments {
	return arguments{"intent": plantSearch, "url": origin + datasette.TablePath, "inputs": arguments{"word": word}}
}

// searchInPage goes by the snapshots alone, as a model would.
func searchInPage(host mcpHost, page openPage, word string) {
	host.t.Helper()
	ref := func(pattern string) string {
		match := regexp.MustCompile(`(e\d+) ` + pattern).FindStringSubmatch(page.Snapshot)
		require.NotNil(host.t, match, page.Snapshot)
		return match[1]
	}
	act := func(action arguments) {
		action["session"] = page.Session
		if got := host.call("browse_act", action); got.Snapshot != "" {
			page = got.openPage
		}
	}
	act(arguments{"kind": "fill", "ref": ref(`\w+ "Search`), "value": word})
	act(arguments{"kind": "click", "ref": ref(`button "Apply"`)})
	requirePlantsShown(host.t, host.call("browse_finish", arguments{"session": page.Session, "description": plantSearch, "answer": ref(`<table>`)}), word)
}

func requirePlantsShown(t *testing.T, got toolAnswer, word string) {
	t.Helper()
	var want []string
	for _, plant := range datasette.Matching(word) {
		want = append(want, plant.Code)
	}
	require.NotEmpty(t, want)
	shown := map[string]bool{}
	for _, code := range regexp.MustCompile(`NP\d+`).FindAllString(string(got.Result), -1) {
		shown[code] = true
	}
	require.ElementsMatch(t, want, slices.Collect(maps.Keys(shown)), got.Text)
}

func requirePlantsOverHTTP(t *testing.T, got toolAnswer, word string) {
	t.Helper()
	require.Equal(t, []string{"succeeded", "http"}, []string{got.Status, got.Via}, got.Text)
	// A cell that was read from a page may hold its number as text.
	type row struct {
		Code, Name, Bed string
		Pots, Cents     json.Number
	}
	var rows, want []row
	require.NoError(t, json.Unmarshal(got.Result, &rows), got.Text)
	for _, p := range datasette.Matching(word) {
		want = append(want, row{p.Code, p.Name, p.Bed, json.Number(fmt.Sprint(p.Pots)), json.Number(fmt.Sprint(p.Cents))})
	}
	require.ElementsMatch(t, want, rows)
}

// A release is a version of a site. The search answers only at searchPath.
type release struct {
	searchPath string
	redesigned bool
}

// A changingSite is Datasette behind a front that a test can release anew.
type changingSite struct {
	URL     string
	release atomic.Pointer[release]
}

func startChangingSite(t *testing.T) *changingSite {
	behind, err := url.Parse(startDatasette(t).URL)
	require.NoError(t, err)
	proxy, site := httputil.NewSingleHostReverseProxy(behind), &changingSite{}
	site.release.Store(&release{searchPath: datasette.TablePath})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current := site.release.Load()
		if r.URL.Path == current.searchPath {
			r.URL.Path = datasette.TablePath
		} else if r.URL.RawQuery != "" && !strings.HasPrefix(r.URL.Path, "/-/static/") {
			http.NotFound(w, r)
			return
		}
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "term=", "_search=", 1)
		answer := httptest.NewRecorder()
		proxy.ServeHTTP(answer, r)
		body := bytes.ReplaceAll(answer.Body.Bytes(), []byte(`action="`+datasette.TablePath), []byte(`action="`+current.searchPath))
		if current.redesigned {
			body = []byte(strings.NewReplacer(`"_search"`, `"term"`, `type="search"`, `type="text"`, "Search:", "Search for").Replace(string(body)))
		}
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		// Datasette tidies a form's query with a redirect.
		if to := answer.Header().Get("Location"); to != "" {
			w.Header().Set("Location", strings.Replace(to, datasette.TablePath, current.searchPath, 1))
		}
		w.WriteHeader(answer.Code)
		_, _ = w.Write(body)
	}))
	t.Cleanup(front.Close)
	site.URL = front.URL
	return site
}
