package replay_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// movedShelf redirects to its own host in ASCII, as a real server does.
type movedShelf struct{}

func (movedShelf) RoundTrip(r *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(`{"shelf":7}`))}
	if r.URL.Path == "/old" {
		response.StatusCode = http.StatusFound
		response.Header.Set("Location", "https://xn--bcher-kva.de/new")
	}
	return response, nil
}

func TestBothSpellingsOfAHostAreOneSite(t *testing.T) {
	site, err := skill.SiteOf("https://www.Bücher.de:443/x")
	require.NoError(t, err)
	require.Equal(t, []string{"xn--bcher-kva.de", "bücher.de"}, skill.SiteSpellings(site))

	s, err := skill.Parse([]byte(`{format: wayfare/v1, id: b-cher-de-1, name: shelf, description: Show the shelf, site: bücher.de,
  steps: [{method: GET, origin: "https://bücher.de", path: /old}], outcome: {as: data, from: {in: json}}}`))
	require.NoError(t, err)
	digest := s.Digest()
	result := (&replay.Runner{Transport: movedShelf{}}).Run(t.Context(), s, replay.Call{})
	require.JSONEq(t, `{"shelf":7}`, string(result.Result), result.Reason)
	require.Equal(t, digest, s.Digest())
}
