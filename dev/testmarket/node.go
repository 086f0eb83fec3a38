package testmarket

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/x402/solana"
)

// LyingNode starts an RPC node that answers with the JSON that lie gives
// for a method, or as the cluster does if that is empty.
func (m *Market) LyingNode(lie func(method string) (result string)) (_ *solana.Chain, rpcURL string) {
	m.t.Helper()
	target, err := url.Parse(m.Cluster.URL)
	require.NoError(m.t, err)
	honest := httputil.NewSingleHostReverseProxy(target)
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var call struct{ Method string }
		_ = json.Unmarshal(body, &call)
		if result := lie(call.Method); result != "" {
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"result":%s}`, result)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		honest.ServeHTTP(w, r)
	}))
	m.t.Cleanup(node.Close)
	chain, err := solana.NewChain(node.URL, solana.Devnet)
	require.NoError(m.t, err)
	return chain, node.URL
}
