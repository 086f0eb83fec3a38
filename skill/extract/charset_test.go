package extract_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/extract"
)

func TestDataIsDecodedFromItsCharsetOnce(t *testing.T) {
	const prolog = `<?xml version="1.0" encoding="ISO-8859-1"?>`
	for _, c := range []struct{ contentType, body string }{
		{"application/json; charset=ISO-8859-1", "[\"S\xfcd\"]"},
		{"application/json; charset=ISO-8859-1", `["Süd"]`},
		{"application/json; charset=utf-16le", "[\x00\"\x00S\x00\xfc\x00d\x00\"\x00]\x00"},
		{"application/xml", prolog + "<a>S\xfcd</a>"},
		{"application/xml", prolog + "<a>Süd</a>"},
		{"application/xml; charset=ISO-8859-1", "<a>S\xfcd</a>"},
	} {
		doc := extract.NewDoc(&url.URL{}, http.StatusOK, http.Header{"Content-Type": {c.contentType}}, []byte(c.body))
		require.Equal(t, "Süd", doc.Readable(), "%q", c)
	}
}
