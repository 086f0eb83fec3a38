package extract_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/extract"
)

func FuzzPieces(f *testing.F) {
	f.Add(`<li><a href="/a">One</a> (1990)<p><b>By:</b> <time datetime=1>May</time> · x: y<dl><dt>a<dd>b<dd>c</dl>`)
	f.Add(`<table><tr><th>a<td><span itemprop=b content=c></span></table><a href=b><h3><mark>x</mark></h3></a>`)
	f.Fuzz(func(t *testing.T, page string) {
		doc := extract.NewDoc(&url.URL{Scheme: "https", Host: "shop.example"}, http.StatusOK, http.Header{}, []byte(page))
		for _, piece := range doc.Pieces(doc.Content()) {
			require.NotEmpty(t, piece.Text)
		}
	})
}
