package extract_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

func TestOverlapsPrefersTheRowThatFitsBest(t *testing.T) {
	t.Parallel()
	doc := extract.NewDoc(&url.URL{}, http.StatusOK, http.Header{"Content-Type": {"application/json"}},
		[]byte(`["Gas boiler", "Gas boiler Max", "Pump 6", "Solar panel"]`))
	from := skill.Selector{In: skill.JSON, Rows: "/*", Where: []skill.Match{{Is: skill.Overlaps, Value: "${input.name}"}}}
	for typed, want := range map[string][]string{
		"gas boiler":                 {"Gas boiler"},
		"boiler max":                 {"Gas boiler Max"},
		"white Gas boiler Max":       {"Gas boiler Max"},
		"white Gas boiler":           {"Gas boiler"},
		"Gas boiler and Solar panel": {"Gas boiler", "Solar panel"},
		"Pump 60":                    nil,
	} {
		found, err := doc.Values(from, func(template.Ref) (string, error) { return typed, nil })
		require.NoError(t, err)
		var got []string
		for _, f := range found {
			got = append(got, f.Value)
		}
		require.Equal(t, want, got, typed)
	}
}
