package explore_test

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/explore"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

type book struct{ Title, Author, Shelf string }

var (
	books = []book{
		{"Winter Harbour", "Ines Falk", "poetry"}, {"Harbour Lights", "Oskar Venn", "travel"},
		{"Winter Orchard", "Priya Holt", "history"}, {"Orchard Keeper", "Juno Marsh", "poetry"},
		{"Silent Meadow", "Tobin Reyes", "travel"}, {"Meadow Songs", "Mara Quill", "history"},
		{"Copper Kettle", "Edda Lund", "cookery"}, {"Kettle Tales", "Ravi Stone", "cookery"},
	}
	shelves = []string{"poetry", "travel", "history", "cookery"}
)

// A bookshop is a site under /shop, with links and forms that must be left alone.
type bookshop struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
	// intercept, if set, may answer the nth request itself.
	intercept func(n int, w http.ResponseWriter) bool
}

func page(w http.ResponseWriter, title, content string) {
	_, _ = fmt.Fprintf(w, `<!doctype html><title>%s - Quay Books</title><nav><a href="/shop/books">Books</a>
		<a href="/shop/staff">Staff</a> <a href="/blog">Blog</a> <a href="/shop/diary/2020">Diary</a> <a href="/shop/old">Old</a>
		<form action="/shop/find"><input type="search" name="q" placeholder="Search books"></form></nav>
		<main><h1>%[1]s</h1>%s</main><form action="/shop/join"><input name="who"><button>Belépek</button></form>
		<form action="/shop/ask" method="post"><input type="search" name="q"></form>`, title, content)
}

func bookRows(keep func(book) bool) string {
	rows := ""
	for i, b := range books {
		if keep(b) {
			rows += fmt.Sprintf(`<li class="book"><a href="/shop/books/%d">%s</a> <span class="by">%s</span>
				<span><a href="/shop/kosar/%[1]d">Kosárba</a></span> <b><a href="/shop/x/%[1]d">✕</a></b></li>`, 101+i, b.Title, b.Author)
		}
	}
	return `<ul class="books">` + rows + `</ul>`
}

func newBookshop(t *testing.T) *bookshop {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "User-agent: *\nDisallow: /shop/staff\n")
	})
	mux.HandleFunc("/shop/{$}", func(w http.ResponseWriter, _ *http.Request) { page(w, "Welcome", "<p>Books by the sea.</p>") })
	mux.Handle("/shop/old", http.RedirectHandler("/shop/staff", http.StatusFound))
	mux.HandleFunc("/shop/books", func(w http.ResponseWriter, r *http.Request) {
		form := `<form aria-label="Filter"><label>Shelf <select name="shelf"><option value="">Any</option>`
		for i, shelf := range shelves {
			form += fmt.Sprintf(`<option value="%d">%s</option>`, 31+i, shelf)
		}
		code := r.FormValue("shelf")
		page(w, "Books", form+`</select></label><button>Go</button></form>`+bookRows(func(b book) bool {
			return code == "" || code == strconv.Itoa(31+slices.Index(shelves, b.Shelf))
		}))
	})
	mux.HandleFunc("/shop/find", func(w http.ResponseWriter, r *http.Request) {
		q := strings.ToLower(r.FormValue("q"))
		page(w, "Results for "+html.EscapeString(q), bookRows(func(b book) bool { return strings.Contains(strings.ToLower(b.Title), q) }))
	})
	mux.HandleFunc("/shop/books/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		if id < 101 || id >= 101+len(books) {
			http.NotFound(w, r)
			return
		}
		b := books[id-101]
		page(w, b.Title, fmt.Sprintf(`<dl><dt>Author</dt><dd>%s</dd><dt>Shelf</dt><dd>%s</dd></dl>
			<a href="/shop/books/%d/szavaz">Szavazok</a>`, b.Author, b.Shelf, id))
	})
	mux.HandleFunc("/shop/diary/{year}", func(w http.ResponseWriter, r *http.Request) {
		year, _ := strconv.Atoi(r.PathValue("year"))
		page(w, "Diary", fmt.Sprintf(`<p>Nothing is planned.</p><a href="/shop/diary/%d">Later</a>`, year+1))
	})
	shop := &bookshop{}
	shop.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shop.mu.Lock()
		defer shop.mu.Unlock()
		if r.URL.Path != "/robots.txt" {
			shop.asked = append(shop.asked, r.Method+" "+r.URL.RequestURI())
		}
		if shop.intercept == nil || !shop.intercept(len(shop.asked), w) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(shop.Close)
	return shop
}

func newExplorer(t *testing.T) (*explore.Explorer, *library.Library) {
	t.Helper()
	h := home.New(t.TempDir())
	lib := library.New(h)
	return explore.New(h, lib, run.NewPacer(h)), lib
}

func (shop *bookshop) request() explore.Request {
	return explore.Request{URL: shop.URL + "/shop/", Pages: explore.DefaultPages}
}

func answerOf(t *testing.T, lib *library.Library, report explore.Report, route string, inputs map[string]string) string {
	t.Helper()
	at := slices.IndexFunc(report.Skills, func(f explore.Found) bool { return f.Route == route })
	require.GreaterOrEqual(t, at, 0, "%+v", report)
	s, err := lib.Skill(report.Skills[at].ID)
	require.NoError(t, err)
	require.Empty(t, sharing.Unsettled(s))
	result := (&replay.Runner{SendsControls: true}).Run(t.Context(), sharing.ShapeOf(s).Skill(), replay.Call{Inputs: inputs})
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	return string(result.Result)
}

func TestEachKindOfPageGivesOneSkillThatIsRightForOtherInputs(t *testing.T) {
	t.Parallel()
	shop := newBookshop(t)
	explorer, lib := newExplorer(t)
	report, err := explorer.Explore(t.Context(), shop.request())
	require.NoError(t, err)
	require.Empty(t, report.Stopped)

	var descriptions []string
	for _, found := range report.Skills {
		descriptions = append(descriptions, found.Description)
	}
	require.ElementsMatch(t, []string{
		"List Books", "Search books by query", "Filter Books by Shelf", "Show one book by number, with Author, Shelf",
	}, descriptions, "%+v", report.PassedOver)
	require.Contains(t, answerOf(t, lib, report, "/shop/books/{book}", map[string]string{"book": "107"}), "Edda Lund")
	hits := answerOf(t, lib, report, "/shop/find?q={query}", map[string]string{"query": "copper"})
	require.Contains(t, hits, "Edda Lund")
	require.NotContains(t, hits, "Ravi Stone")
	shelf := answerOf(t, lib, report, "/shop/books?shelf={shelf}", map[string]string{"shelf": "cookery"})
	require.Contains(t, shelf, "Ravi Stone")
	require.NotContains(t, shelf, "Ines Falk")

	again, err := explorer.Explore(t.Context(), shop.request())
	require.NoError(t, err)
	for i := range report.Skills {
		report.Skills[i].New = false
	}
	require.Equal(t, report.Skills, again.Skills)
	ids, err := lib.IDs()
	require.NoError(t, err)
	require.Len(t, ids, len(report.Skills))
}

func TestNothingForbiddenOrThatMayWriteIsSent(t *testing.T) {
	t.Parallel()
	shop := newBookshop(t)
	explorer, _ := newExplorer(t)
	report, err := explorer.Explore(t.Context(), shop.request())
	require.NoError(t, err)

	asked := strings.Join(shop.asked, "\n")
	for _, forbidden := range []string{"POST", "staff", "blog", "kosar", "/x/", "szavaz", "join", "diary/2025"} {
		require.NotContains(t, asked, forbidden)
	}
	codes := map[string]explore.Code{}
	for _, passed := range report.PassedOver {
		codes[passed.What] = passed.Code
	}
	require.Subset(t, codes, map[string]explore.Code{
		"/shop/staff": explore.CodeRobots, "/shop/old": explore.CodeRobots, "/blog": explore.CodeOutside,
		"/shop/kosar/*": explore.CodeMayWrite, "form /shop/ask": explore.CodeMayWrite,
	})
}

func TestTheBudgetCoversProofsToo(t *testing.T) {
	t.Parallel()
	for _, pages := range []int{1, 9, 20} {
		shop := newBookshop(t)
		explorer, _ := newExplorer(t)
		report, err := explorer.Explore(t.Context(), explore.Request{URL: shop.URL + "/shop/", Pages: pages})
		require.NoError(t, err)
		require.Equal(t, explore.StoppedByBudget, report.Stopped)
		require.LessOrEqual(t, len(shop.asked), pages)
	}
}

func TestNothingIsSentOnceTheSiteTurnsItAway(t *testing.T) {
	t.Parallel()
	for stop, status := range map[explore.Stop]int{
		explore.StoppedByRateLimit: http.StatusTooManyRequests, explore.StoppedByChallenge: http.StatusOK,
	} {
		for _, at := range []int{1, 4, 14} {
			shop := newBookshop(t)
			shop.intercept = func(n int, w http.ResponseWriter) bool {
				if n < at {
					return false
				}
				if w.WriteHeader(status); stop == explore.StoppedByChallenge {
					_, _ = fmt.Fprint(w, "<!doctype html><title>Just a moment</title>")
				}
				return true
			}
			explorer, _ := newExplorer(t)
			report, err := explorer.Explore(t.Context(), shop.request())
			require.NoError(t, err)
			require.Equal(t, stop, report.Stopped)
			require.Len(t, shop.asked, at)
		}
	}
}

func TestCancellingKeepsWhatWasProved(t *testing.T) {
	t.Parallel()
	explorer, lib := newExplorer(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := newBookshop(t).request()
	request.Progress = func(line string) {
		if strings.Contains(line, "proved") {
			cancel()
		}
	}
	report, err := explorer.Explore(ctx, request)
	require.NoError(t, err)
	require.Equal(t, explore.StoppedByCaller, report.Stopped)
	require.Len(t, report.Skills, 1)
	_, err = lib.Get(report.Skills[0].ID)
	require.NoError(t, err)
}

func TestAPageThatNeedsItsScriptsGivesASkillThatDoesNot(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("%s %s was sent", r.Method, r.URL)
		}
		switch r.URL.Path {
		case "/api/books":
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(books)
		case "/":
			_, _ = fmt.Fprint(w, `<!doctype html><title>Books</title><ul></ul><script>fetch("/api/seen", {method: "POST"})
				fetch("/api/books").then(r => r.json()).then(all => document.querySelector("ul").innerHTML =
					all.map(b => "<li>" + b.Title + " " + b.Author + "</li>").join(""))</script>`)
		default:
			http.NotFound(w, r)
		}
	}))
	defer site.Close()
	explorer, lib := newExplorer(t)
	report, err := explorer.Explore(t.Context(), explore.Request{URL: site.URL, Pages: explore.DefaultPages})
	require.NoError(t, err)
	require.Contains(t, answerOf(t, lib, report, "/", nil), `"Author":"Ravi Stone"`)
}

func TestBadRequestsAreRefused(t *testing.T) {
	t.Parallel()
	explorer, _ := newExplorer(t)
	shop := newBookshop(t)
	for _, r := range []explore.Request{
		{URL: "books", Pages: 1}, {URL: strings.Replace(shop.URL, "//", "//me:secret@", 1), Pages: 1}, {URL: shop.URL},
	} {
		_, err := explorer.Explore(t.Context(), r)
		require.ErrorIs(t, err, home.ErrInvalid)
	}
	require.Empty(t, shop.asked)
}

func TestRecordsAtTheTopOfASiteGiveOneSkillForEachKind(t *testing.T) {
	t.Parallel()
	const controls = `<form action="/"><table><tr><td>Sort</td><td><select name=sort><option>by the title of the book<option>by its author
		</select></td></tr><tr><td>Group</td><td><select name=order><option>by the shelf it is on<option>by its author</select></td></tr></table></form>`
	for route, c := range map[string]struct {
		row   string
		keyOf func(at int) string
		asked map[string]string
	}{
		"/book{book}": {`<li><a href="/%s">%s</a><!-- %s -->`, func(at int) string { return fmt.Sprint("book", at+1) }, map[string]string{"book": "7"}},
		"/{book}": {
			`<li><a href="/%s"><div>%s</div> <div>%s</div></a>`, func(at int) string { return strings.Fields(books[at].Author)[0] },
			map[string]string{"book": "Edda"},
		},
	} {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			rows := ""
			for at, b := range books {
				if rows += fmt.Sprintf(c.row, c.keyOf(at), b.Title, b.Shelf); r.URL.Path == "/"+c.keyOf(at) {
					_, _ = fmt.Fprintf(w, `<!doctype html><title>%s</title><main><h1>%[1]s</h1><p>Written by %s.</p></main>`, b.Title, b.Author)
					return
				}
			}
			if r.URL.Path != "/" {
				w.WriteHeader(http.StatusNotFound)
				return
			}
			_, _ = fmt.Fprint(w, `<!doctype html><title>List of books</title><main><ul>`+rows+`</ul>`+controls+`</main>`)
		}))
		t.Cleanup(site.Close)
		explorer, lib := newExplorer(t)
		report, err := explorer.Explore(t.Context(), explore.Request{URL: site.URL, Pages: explore.DefaultPages})
		require.NoError(t, err)
		require.Len(t, report.Skills, 2, "%+v", report)
		require.Contains(t, answerOf(t, lib, report, route, c.asked), "Edda Lund")
		require.Contains(t, answerOf(t, lib, report, "/", nil), "Copper Kettle")
	}
}

func TestALinkWhoseCommandIsFollowedByANameIsLeftAlone(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "add-friend") {
			t.Errorf("%s was sent", r.URL)
		}
		page(w, "Readers", `<ul><li><a href="/shop/add-friend/ines">Ines</a><li><a href="/shop/add-friend/oskar">Oskar</a></ul>`)
	}))
	t.Cleanup(site.Close)
	explorer, _ := newExplorer(t)
	report, err := explorer.Explore(t.Context(), explore.Request{URL: site.URL + "/shop/", Pages: explore.DefaultPages})
	require.NoError(t, err)
	require.Contains(t, fmt.Sprint(report.PassedOver), "add-friend")
}
