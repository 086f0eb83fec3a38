package look_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/replay/look"
)

func TestALookFollowsTheSiteToItsPageAndNoFurther(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the look left its host") }))
	defer elsewhere.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "quillwiki_session=1")
		http.Redirect(w, r, "/start", http.StatusFound)
	})
	mux.HandleFunc("/start", func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Cookies())
		_, _ = fmt.Fprint(w, `<html><meta http-equiv="Refresh" content="0; URL='login'">`)
	})
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<html><meta name=generator content="QuillWiki 3.1">`)
	})
	mux.Handle("/away", http.RedirectHandler(elsewhere.URL, http.StatusFound))
	mux.HandleFunc("/loop", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/loop?x"+r.URL.RawQuery, http.StatusFound)
	})
	site := httptest.NewServer(mux)
	defer site.Close()
	fetcher := guest.Fetcher{MaxBytes: 1 << 20}

	seen, err := look.At(t.Context(), fetcher, site.URL)
	require.NoError(t, err)
	require.Equal(t, "QuillWiki 3.1", seen.Name+" "+seen.Version)
	require.Contains(t, seen.Marks, "cookie:quillwiki_session")
	for _, path := range []string{"/away", "/loop"} {
		seen, err = look.At(t.Context(), fetcher, site.URL+path)
		require.NoError(t, err)
		require.True(t, seen.IsRefusal, path)
	}
}
