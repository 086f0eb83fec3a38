package datasette

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSearchFindsExactlyTheRowsThatTheSeedPromises(t *testing.T) {
	server, err := Start(t.Context(), t.TempDir(), t.Output())
	require.NoError(t, err)
	defer server.Stop()

	var asked []string
	for _, word := range []string{"fern", "Juniper", "silver", "glasshouse", "cactus"} {
		uri := TablePath + ".json?_shape=array&_search=" + word
		asked = append(asked, uri)
		response, err := http.Get(server.URL + uri)
		require.NoError(t, err)
		var found []Plant
		require.NoError(t, json.NewDecoder(response.Body).Decode(&found))
		require.NoError(t, response.Body.Close())
		require.ElementsMatch(t, Matching(word), found, word)
		require.Equal(t, word == "cactus", len(found) == 0, word)
	}
	logged, err := server.Requests()
	require.NoError(t, err)
	require.Equal(t, asked, logged)
}
