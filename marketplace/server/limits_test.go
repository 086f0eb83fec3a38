package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/openapi"
	"github.com/wayfare-market/wayfare/internal/problem"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

func TestEveryDescribedRouteBoundsItsBody(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	send := func(method, path string, body io.Reader, answer any) testmarket.Reply {
		request, err := http.NewRequestWithContext(t.Context(), method, m.URL+path, body)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err, path)
		defer response.Body.Close()
		require.NoError(t, json.NewDecoder(response.Body).Decode(answer))
		return testmarket.Reply{Status: response.StatusCode, Header: response.Header}
	}
	var description openapi.Document
	send(http.MethodGet, "/v1/openapi.json", nil, &description)
	require.Greater(t, len(description.Paths), 30)
	for path, operations := range description.Paths {
		for method, operation := range operations {
			limit := 64 << 10
			if body := operation.RequestBody; body != nil && !strings.HasPrefix(body.Description, "At most 64 KiB") {
				limit = gate.MaxRequestBytes
			}
			for body, want := range map[string]string{strings.Repeat(" ", limit+1): "at most",
				strings.Repeat("[", 17): "nested", `{"a": "\u0000"}`: "NUL"} {
				var refusal problem.Problem
				// With no length given, the limit must hold on what is read.
				response := send(strings.ToUpper(method), path, io.MultiReader(strings.NewReader(body)), &refusal)
				require.Equal(t, problem.MediaType, response.Header.Get("Content-Type"))
				require.Equal(t, response.Status, refusal.Status)
				require.Contains(t, refusal.Detail, want, "%s %s", method, path)
			}
		}
	}
}

func TestAMisspeltFieldIsRefusedBeforeAnyPayment(t *testing.T) {
	t.Parallel()
	reply := testmarket.New(t).Post("/v1/search", `{"query": "tides", "max_prize": 5}`, nil)
	require.Equal(t, http.StatusBadRequest, reply.Status)
	require.Contains(t, reply.Body, "max_prize")
}

func TestAClientThatMayPayNothingPaysNothing(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	_, _, err := buyer.Install(t.Context(), m.List(m.Buyer(0), "Find stock").ID, 0)
	require.ErrorIs(t, err, wallet.ErrOverCap)
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
}
