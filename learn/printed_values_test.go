package learn_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
)

func TestAnAnswerIsFoundThoughThePageRespeltItsValues(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		served, printed [2]string
		isRefused       bool
	}{
		"cents":         {served: [2]string{"4167", "8294"}, printed: [2]string{"$41.67", "$82.94"}},
		"decimal comma": {served: [2]string{"1234.5", "7650.2"}, printed: [2]string{"1.234,50 €", "7.650,20 €"}},
		"thousands":     {served: [2]string{"1204331", "87520"}, printed: [2]string{"1,204,331", "87,520"}},
		"dates": {
			served:  [2]string{`"2027-07-04T09:30:00Z"`, `"2027-03-09T10:00:00Z"`},
			printed: [2]string{"Jul 4, 2027", "Mar 9, 2027"},
		},
		"other amounts": {served: [2]string{"4167", "8294"}, printed: [2]string{"$55.72", "$30.18"}, isRefused: true},
	} {
		var recordings []trace.Recording
		for i, word := range []string{"rope", "canvas"} {
			x := exchange(http.MethodGet, "https://shop.example/api/parts?q="+word, "", `{"items":[{"value":`+c.served[i]+`}]}`)
			recordings = append(recordings, trace.Recording{
				Exchanges: []trace.Exchange{x}, Inputs: map[string]string{"word": word}, Answer: c.printed[i],
			})
		}
		skills, err := learn.Learn(recordings, "Find stock")
		if c.isRefused {
			require.Error(t, err, name)
			continue
		}
		require.NoError(t, err, name)
		require.Equal(t, "/items/*", skills[0].Outcome.From.Rows, name)
	}
}
