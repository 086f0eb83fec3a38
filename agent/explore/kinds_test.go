package explore_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/explore"
	"github.com/wayfare-market/wayfare/agent/library"
)

// exploreSite explores a site whose pages are given by a function. It answers 404 for a page with no title.
func exploreSite(t *testing.T, pageAt func(http.ResponseWriter, *http.Request) (title, body string)) (explore.Report, *library.Library) {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		title, body := pageAt(w, r)
		switch {
		case title != "":
			_, _ = fmt.Fprintf(w, `<!doctype html><title>%s - Quay</title>%s`, title, body)
		case w.Header().Get("Location") == "":
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	explorer, lib := newExplorer(t)
	report, err := explorer.Explore(t.Context(), explore.Request{URL: site.URL, Pages: explore.DefaultPages})
	require.NoError(t, err)
	return report, lib
}

func requireSkills(t *testing.T, report explore.Report, descriptionsByRoute map[string]string) {
	t.Helper()
	found := map[string]string{}
	for _, f := range report.Skills {
		found[f.Route] = f.Description
	}
	require.Equal(t, descriptionsByRoute, found, "%+v", report.PassedOver)
}

func codeOf(report explore.Report, what string) explore.Code {
	for _, passed := range report.PassedOver {
		if passed.What == what {
			return passed.Code
		}
	}
	return ""
}

func plainRows(keep func(book) bool) string {
	rows := ""
	for _, b := range books {
		if keep(b) {
			rows += fmt.Sprintf(`<li class="book"><b class="title">%s</b> <span class="by">%s</span></li>`, b.Title, b.Author)
		}
	}
	return `<ul class="books">` + rows + `</ul>`
}

func anyBook(book) bool { return true }

func TestNamesInAPathAreInputsAndAreNamedByThePage(t *testing.T) {
	t.Parallel()
	report, lib := exploreSite(t, func(_ http.ResponseWriter, r *http.Request) (string, string) {
		parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
		name, index := parts[0], ""
		for _, shelf := range shelves {
			index += fmt.Sprintf(`<li><a href="/%s">%[1]s</a>`, shelf)
		}
		if name == "" {
			return "Collection list", `<main><h2>Collections</h2><ul>` + index + `</ul></main>`
		}
		if !slices.Contains(shelves, name) {
			return "", ""
		}
		onShelf := func(b book) bool { return b.Shelf == name }
		frame := fmt.Sprintf(`<header><ul class="editions"><li><a href="/%s/log/first">first</a></ul>
			<p><a href="/%[1]s/at/first">first</a></p><div><a href="/%[1]s/pack/first">Download all</a></div></header>`, name)
		switch {
		case len(parts) == 1:
			keeper := books[slices.IndexFunc(books, onShelf)].Author
			return name + " (first)", frame + `<main><h1>` + name + `</h1><p>Kept by ` + keeper + `.</p></main>`
		case len(parts) == 3 && parts[2] == "first":
			return name + " (first)", frame + `<main><h2>Recent loans <span>of first</span></h2>` + plainRows(onShelf) + `</main>`
		case len(parts) == 3 && parts[2] == "second":
			return name + " (second)", frame + `<main><h2>Recent loans <span>of second</span></h2>` + plainRows(anyBook) + `</main>`
		}
		return "", ""
	})
	requireSkills(t, report, map[string]string{
		"/": "List Collections", "/{collection}": "Show one collection by name",
		"/{collection}/log/{edition}": "List Recent loans by collection and edition",
	})
	require.Equal(t, explore.CodeDuplicate, codeOf(report, "/*/at/*"))
	asked := map[string]string{"collection": "poetry", "edition": "second"}
	require.Contains(t, answerOf(t, lib, report, "/{collection}/log/{edition}", asked), "Ravi Stone")
}

func TestALongSearchFormBesideASignInBoxGivesItsSearchAndFilter(t *testing.T) {
	t.Parallel()
	const frame = `<nav><a href="/books">Books</a> <a href="/advanced">Search</a><form method=post action="/">
		<input name=user><input type=password name=password><button>Login</button></form></nav>`
	report, lib := exploreSite(t, func(_ http.ResponseWriter, r *http.Request) (string, string) {
		if size := r.FormValue("@from"); size != "" && size != "0" {
			t.Errorf("%s was sent", r.URL)
		}
		switch r.URL.Path {
		case "/":
			return "Welcome", frame + `<main><p>By the sea.</p></main>`
		case "/advanced":
			options := `<option value="">any`
			for i, shelf := range shelves {
				options += fmt.Sprintf(`<option value="%d">%s`, 31+i, shelf)
			}
			return "Search", frame + `<main><form action="/books"><table><tr><th>All text:<td><input name="searchterm">
				<tr><th>Shelf:<td><select name="shelf">` + options + `</select><tr><th>Start at:<td><input name="@from" value="0">
				</table><button>Search</button></form></main>`
		case "/books":
			code := r.FormValue("shelf")
			return "List of books", frame + `<main><h1>List of books</h1>` + plainRows(func(b book) bool {
				return strings.Contains(strings.ToLower(b.Title), r.FormValue("searchterm")) &&
					(code == "" || code == strconv.Itoa(31+slices.Index(shelves, b.Shelf)))
			}) + `</main>`
		}
		return "", ""
	})
	require.Len(t, report.Skills, 3, "%+v", report)
	hits := answerOf(t, lib, report, "/books?searchterm={query}", map[string]string{"query": "copper"})
	require.Contains(t, hits, "Edda Lund")
	require.NotContains(t, hits, "Ravi Stone")
	shelf := answerOf(t, lib, report, "/books?shelf={shelf}", map[string]string{"shelf": "cookery"})
	require.Contains(t, shelf, "Ravi Stone")
	require.NotContains(t, shelf, "Ines Falk")
}

func TestLinksThatChangeASettingGiveNoSkill(t *testing.T) {
	t.Parallel()
	report, _ := exploreSite(t, func(w http.ResponseWriter, r *http.Request) (string, string) {
		switch r.URL.Path {
		case "/":
			return "Books", `<main><div><a href="/unread-only" title="Only unread books"><i class="eye"></i></a></div>
				<p><a href="/rows?n=20">20</a> <a href="/rows?n=50">50</a></p><h3><a href="/toggle-covers">Covers</a></h3>
				<h4><a href="/kompakt">Kompakt</a></h4>` + plainRows(anyBook) + `</main>`
		case "/kompakt":
			http.Redirect(w, r, "/", http.StatusFound)
		case "/robots.txt":
		default:
			t.Errorf("%s was sent", r.URL)
		}
		return "", ""
	})
	requireSkills(t, report, map[string]string{"/": "List Books"})
	require.Equal(t, explore.CodeMayWrite, codeOf(report, "/kompakt"))
}

func TestATagCloudGivesAFilterOfTheListThatItNarrows(t *testing.T) {
	t.Parallel()
	report, lib := exploreSite(t, func(_ http.ResponseWriter, r *http.Request) (string, string) {
		const frame = `<nav><a href="/cloud">Cloud</a></nav>`
		switch tag := strings.TrimSpace(r.FormValue("searchtags")); r.URL.Path {
		case "/":
			return "Quay " + tag, frame + `<main><p>8 novels</p>` + plainRows(func(b book) bool { return tag == "" || b.Shelf == tag }) + `</main>`
		case "/cloud":
			cloud := ""
			for _, shelf := range shelves {
				cloud += fmt.Sprintf(`<span><a href="/?searchtags=%s+">%[1]s</a></span> `, shelf)
			}
			return "Cloud", frame + `<main>` + cloud + `</main>`
		}
		return "", ""
	})
	requireSkills(t, report, map[string]string{"/": "List novels", "/?searchtags={tag}": "Filter novels by tag"})
	require.Contains(t, answerOf(t, lib, report, "/?searchtags={tag}", map[string]string{"tag": "cookery"}), "Ravi Stone")
}

func TestListsThatNoCallerCouldUseArePassedOver(t *testing.T) {
	t.Parallel()
	report, _ := exploreSite(t, func(_ http.ResponseWriter, r *http.Request) (string, string) {
		const frame = `<nav><a href="/books">Books</a> <a href="/x2">Page 2b</a> <a href="/newest">Newest</a> <a href="/wall">Wall</a></nav>`
		switch r.URL.Path {
		case "/":
			return "Quay", frame + `<main><p>By the sea.</p></main>`
		case "/books":
			return "Books", frame + `<main>` + plainRows(anyBook) + `</main>`
		case "/newest":
			rows := strings.SplitAfter(strings.TrimSuffix(strings.TrimPrefix(plainRows(anyBook), `<ul class="books">`), `</ul>`), "</li>")
			slices.Reverse(rows)
			return "Newest", frame + `<main><ul>` + strings.Join(rows, "") + `</ul></main>`
		case "/x2":
			return "Quay", frame + `<main>` + plainRows(func(b book) bool { return b.Shelf == "travel" }) + `</main>`
		case "/wall":
			wall := ""
			for column := range slices.Chunk(books, 3) {
				wall += `<div class="column">`
				for _, b := range column {
					wall += fmt.Sprintf(`<div class="card"><a href="https://example.com/">%s</a> <p>%s</p></div>`, b.Title, b.Shelf)
				}
				wall += `</div>`
			}
			return "Wall", frame + `<main>` + wall + `</main>`
		}
		return "", ""
	})
	requireSkills(t, report, map[string]string{"/books": "List Books"})
	require.Equal(t, explore.CodeUnclear, codeOf(report, "/x2"))
	require.Equal(t, explore.CodeDuplicate, codeOf(report, "/newest"))
	require.Equal(t, explore.CodeUnproven, codeOf(report, "/wall"))
}

func TestPermalinksLeadToRecords(t *testing.T) {
	t.Parallel()
	report, lib := exploreSite(t, func(_ http.ResponseWriter, r *http.Request) (string, string) {
		rows := ""
		for _, b := range books {
			address := "/note/" + strings.Fields(b.Author)[1]
			if r.URL.Path == address {
				return b.Title, fmt.Sprintf(`<main><h1>%s</h1><p>Written by %s.</p></main>`, b.Title, b.Author)
			}
			rows += fmt.Sprintf(`<li><b>%s</b> <a href="%s">permalink</a>`, b.Title, address)
		}
		if r.URL.Path != "/" {
			return "", ""
		}
		return "Notes", `<main><ul>` + rows + `</ul></main>`
	})
	require.Contains(t, answerOf(t, lib, report, "/note/{note}", map[string]string{"note": "Lund"}), "Copper Kettle")
}

func TestAListFromAnotherStartingPointIsNoRecord(t *testing.T) {
	t.Parallel()
	report, _ := exploreSite(t, func(_ http.ResponseWriter, r *http.Request) (string, string) {
		switch name := strings.TrimPrefix(r.URL.Path, "/"); {
		case name == "":
			index := ""
			for _, shelf := range shelves {
				index += fmt.Sprintf(`<li><a href="/%s">%[1]s</a>`, shelf)
			}
			return "Index of collections", `<nav><a href="/loans">Loans</a></nav><main><ul>` + index + `</ul></main>`
		case slices.Contains(shelves, name):
			return name, `<main><h1>` + name + `</h1><p>Kept by ` + books[slices.IndexFunc(books, func(b book) bool { return b.Shelf == name })].Author + `.</p></main>`
		case strings.HasPrefix(name, "loans"):
			from := `<p><a href="/loans/2020">2020</a> <a href="/loans/2021">2021</a></p>`
			return "Loans", `<main>` + from + plainRows(func(b book) bool { return name != "loans/2021" || b.Shelf == "travel" }) + `</main>`
		}
		return "", ""
	})
	requireSkills(t, report, map[string]string{
		"/": "List collections", "/{collection}": "Show one collection by name", "/loans": "List Loans",
	})
}
