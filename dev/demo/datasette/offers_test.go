package datasette

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestTheGateFindsTheSearchInARealApplicationsPage(t *testing.T) {
	site, err := Start(t.Context(), t.TempDir(), t.Output())
	require.NoError(t, err)
	t.Cleanup(site.Stop)
	s := &skill.Skill{
		Format: skill.Format, ID: "plants", Name: "plants", Site: strings.TrimPrefix(site.URL, "http://"),
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{{
			Method: http.MethodGet, Origin: site.URL, Path: TablePath,
			Query: []skill.Pair{{Name: "_search", Value: "${input.word}"}, {Name: "_sort", Value: "code"}},
		}},
		Outcome: skill.Outcome{As: skill.AsTable, From: skill.Selector{In: skill.HTML, Rows: "table.rows-and-columns tr"}},
	}
	v := new(verify.Prober).Gate(t.Context(), s, map[string]string{"word": "fern"})
	require.Equal(t, verify.Passed, v.Status, v.Reason)
	require.Empty(t, v.Caveats)
}
