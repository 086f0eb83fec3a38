package extract_test

import (
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/extract"
)

func TestWhatAUserWroteOnAPageNamesNoScript(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		media, page string
		want        []string
	}{
		"a comment in the page's data": {
			"text/html",
			`<script>import("/app.js"); push("Say \"hi\" and import '/uploads/mine.js'"); import('/page.js')</script>`,
			[]string{"https://a.example/page.js", "https://a.example/app.js"},
		},
		"a text that is no page": {"text/plain", `Try <script>import "/uploads/mine.js"</script>`, nil},
	} {
		address := &url.URL{Scheme: "https", Host: "a.example", Path: "/"}
		page := extract.NewDoc(address, http.StatusOK, http.Header{"Content-Type": {c.media}}, []byte(c.page))
		var fetched []string
		_, err := extract.InScripts(page, regexp.MustCompile(`id:(\w+)`), func(address string) (string, error) {
			fetched = append(fetched, address)
			return "", nil
		})
		require.NoError(t, err)
		require.Equal(t, c.want, fetched, name)
	}
}
