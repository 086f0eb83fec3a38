package htmltree

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

var smallFolds = foldSizes{fold: 8, maxElement: 40}

// outline writes a tree as the functions of this package see it.
func outline(out *strings.Builder, n *html.Node) *strings.Builder {
	if n.Type != html.ElementNode && n.Type != html.DocumentNode {
		out.WriteString(n.Data)
		return out
	}
	fmt.Fprintf(out, "<%s %s%v>", n.Namespace, n.Data, n.Attr)
	for child := range Children(n) {
		outline(out, child)
	}
	out.WriteString("</>")
	return out
}

func requireSameFolded(t *testing.T, text string) Page {
	t.Helper()
	whole, err := ParseWhole(text)
	require.NoError(t, err)
	folded, err := parseFolded(text, smallFolds)
	require.NoError(t, err)
	require.Equal(t, outline(new(strings.Builder), whole.Root).String(), outline(new(strings.Builder), folded.Root).String(), text)
	return folded
}

var runs = []struct{ start, row, end string }{
	{"<table><thead><tr><th>a</th></tr></thead><tbody>", "<tr><td>№</td><td><a href=/№>x</a></td></tr>\n", "</tbody></table>"},
	{"<table><caption>c<tr><th>a", "<tr><td>№<td><p>x", "</table>"},
	{"<table>", "<tbody><tr><td>№<tr><td><table><tr><td>in</table>", "</table>"},
	{"<ul>", "<li>№<ul><li>in</ul>", "</ul>"},
	{"<dl>", "<dt>№<dd>x<br/>y", "</dl>"},
	{"<form><select>", "<option value=№>№", "</select></form>"},
	{"<main>", "<p>№ &amp; <b>x</b><script>if (a<b) write('</p><li>')</script><!-- <div> -->", "</main>"},
	{"<div>", `<div class=card><svg><path d="№"/></svg><img src=№><textarea><p></textarea></div></span>`, "</div>"},
	{"<pre>", "№ <b>x</b>\n", "</pre>"},
	{"", "№<br>", ""},
}

func repeated(row string, count int) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(row, "№", fmt.Sprint(i)))
	}
	return out.String()
}

func TestAFoldedPageReadsAsTheWholeOneDoes(t *testing.T) {
	for _, run := range runs {
		page := requireSameFolded(t, "<!doctype html><title>t</title><h1>h</h1>"+run.start+repeated(run.row, 50)+run.end+"<footer>f</footer>")
		require.True(t, page.HasFolds(), run.row)
	}
}

func TestRunsInsideRunsReadAsInTheWholePage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var section func(depth int) string
	section = func(depth int) string {
		if run := runs[random.IntN(len(runs))]; depth == 0 {
			return "<section>" + run.start + repeated(run.row, random.IntN(12)) + run.end + "</section>"
		}
		var out strings.Builder
		for range random.IntN(6) {
			out.WriteString(section(depth - 1))
		}
		return "<article>" + out.String() + "</article>"
	}
	for range 50 {
		requireSameFolded(t, "<!doctype html><body>"+section(2))
	}
}

func TestOnlyASelectorThatCountsFoldedSiblingsNeedsTheWholePage(t *testing.T) {
	page := requireSameFolded(t, "<table>"+repeated("<tr><td>№<td>x", 50))
	for css, counts := range map[string]bool{
		"table tr": false, "tr:first-child": false, "tr > td:nth-child(2)": false, "table:first-of-type tr": false,
		"tr.row:nth-child(2)": true, "tbody > :last-child": true, "tr + tr": true,
	} {
		require.Equal(t, counts, page.CountsFolded(css), css)
	}
}

// FuzzFolds holds that folding loses no text and makes up none, however broken the markup. Its order may differ, since
// the parser moves what stands in a table but in no cell.
func FuzzFolds(f *testing.F) {
	for _, run := range runs {
		f.Add(run.start, run.row)
	}
	f.Fuzz(func(t *testing.T, start, row string) {
		text := "<!doctype html><body>" + start + strings.Repeat(row+"§", 30)
		whole, err := ParseWhole(text)
		if err != nil {
			return
		}
		if folded, err := parseFolded(text, smallFolds); err == nil {
			require.Equal(t, strings.Count(Text(whole.Root), "§"), strings.Count(Text(folded.Root), "§"))
		}
	})
}
