package embedding

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func openEndpoint(t *testing.T, path string, timeout time.Duration, handler http.HandlerFunc) Model {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	m, err := Open(t.Context(), Config{Endpoint: &Endpoint{URL: server.URL + path, Model: "small", Key: "hush",
		Timeout: timeout}})
	require.NoError(t, err)
	return m
}

func TestAnEndpointGivesUnitVectorsInTheOrderAsked(t *testing.T) {
	for path, width := range map[string]int{"/v1": 128, "/v1/": Dimensions, "/v1/embeddings": 1536} {
		var batches []int
		m := openEndpoint(t, path, 0, func(w http.ResponseWriter, r *http.Request) {
			var asked embeddingsRequest
			assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
			assert.Equal(t, "/v1/embeddings Bearer hush small", r.URL.Path+" "+r.Header.Get("Authorization")+" "+asked.Model)
			batches = append(batches, len(asked.Input))
			var items []string
			for i, text := range slices.Backward(asked.Input) {
				at, _ := strconv.Atoi(text)
				values := slices.Repeat([]string{"0"}, width)
				values[at], values[at+1] = "3", "4"
				items = append(items, fmt.Sprintf(`{"index":%d,"embedding":[%s]}`, i, strings.Join(values, ",")))
			}
			_, _ = fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(items, ","))
		})
		var texts []string
		for i := range 70 {
			texts = append(texts, strconv.Itoa(i))
		}
		vectors := embed(t, m, texts...)
		require.Len(t, vectors, 70)
		for i, vector := range vectors {
			require.Len(t, vector, Dimensions)
			require.InDeltaSlice(t, []float32{0.6, 0.8}, vector[i:i+2], 1e-6)
		}
		require.Equal(t, []int{32, 32, 6}, batches)
		require.Equal(t, "endpoint/small", m.Name())
	}
}

func TestABadEndpointIsAnErrorThatHoldsNoKey(t *testing.T) {
	answering := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"401":                    answering(401, "wrong key hush"),
		"307":                    answering(307, ""),
		"read its answer":        answering(200, "<html>"),
		"1 vectors for 2 texts":  answering(200, `{"data":[{"embedding":[1]}]}`),
		"which text each vector": answering(200, `{"data":[{"embedding":[1]},{"embedding":[1]}]}`),
		"no direction":           answering(200, `{"data":[{"embedding":[0]},{"index":1,"embedding":[1]}]}`),
	} {
		_, err := openEndpoint(t, "/v1?key=hush", 0, handler).Embed(t.Context(), "a", "b")
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hush")
	}
	_, err := openEndpoint(t, "/v1?key=hush", 20*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}).Embed(t.Context(), "a")
	require.ErrorContains(t, err, "Timeout")
	require.NotContains(t, err.Error(), "hush")
}
