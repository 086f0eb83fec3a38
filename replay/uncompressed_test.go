package replay_test

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

func gzipped(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, body)
		_ = packer.Close()
	}
}

func TestOnlyASiteOnAnotherMachineIsAskedForGzip(t *testing.T) {
	t.Parallel()
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"items":[{"name":%q}]}`, r.Header.Get("Accept-Encoding"))
	}
	s, _ := serve(t, echo)
	require.JSONEq(t, `[{"name":"identity"}]`, string(new(replay.Runner).Run(t.Context(), s, replay.Call{}).Result))

	// The test server stands in for the other machine, as its proxy.
	proxy := httptest.NewServer(http.HandlerFunc(echo))
	t.Cleanup(proxy.Close)
	address, err := url.Parse(proxy.URL)
	require.NoError(t, err)
	s.Site, s.Steps[0].Origin = "example.com", "http://example.com"
	runner := replay.Runner{Transport: &http.Transport{Proxy: http.ProxyURL(address)}}
	require.JSONEq(t, `[{"name":"gzip"}]`, string(runner.Run(t.Context(), s, replay.Call{}).Result))
}

func TestGzipThatWasNotAskedForIsUnpackedWithinTheLimit(t *testing.T) {
	t.Parallel()
	runner := replay.Runner{MaxResponseBytes: 1000}
	s, _ := serve(t, gzipped(items))
	require.JSONEq(t, `[{"name":"rope"}]`, string(runner.Run(t.Context(), s, replay.Call{}).Result))

	s, _ = serve(t, gzipped(items+strings.Repeat(" ", 1000)))
	require.Equal(t, replay.CodeTooLarge, runner.Run(t.Context(), s, replay.Call{}).Code)
}
