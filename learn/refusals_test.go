package learn_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
)

func TestAMissingAnswerIsTracedToItsRecordingAndRequest(t *testing.T) {
	t.Parallel()
	recorded := func(word, path, body, answer string) trace.Recording {
		return trace.Recording{Inputs: map[string]string{"word": word}, Answer: answer, Exchanges: []trace.Exchange{{
			Kind: "fetch", Method: http.MethodGet, URL: "https://shop.example" + path + "?q=" + word, Status: http.StatusOK,
			ResponseHeader: http.Header{"Content-Type": {"application/json"}}, ResponseBody: []byte(body),
		}}}
	}
	first := recorded("rope", "/stock", `{"shelf":"north loft"}`, "north loft")
	for want, second := range map[string]trace.Recording{
		"in recording 2 no response holds the answer. The closest, page or data request 1 (a GET to https://shop.example)": recorded(
			"tar", "/stock", `{"shelf":"cellar"}`, "behind the boiler"),
		"export the HAR with content":       recorded("tar", "/stock", "", "cellar"),
		"record the task twice by the same": recorded("tar", "/api/find/all", `{"shelf":"cellar"}`, "cellar"),
	} {
		_, err := learn.Learn([]trace.Recording{first, second}, "find stock")
		require.ErrorContains(t, err, want)
	}
}
