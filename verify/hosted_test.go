package verify_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestAHostedServiceMustBeNamedByTheSitesOwnCode(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		home, host string
		named      bool
	}{
		{`<script>find("https://find.example", "k3y4all9")</script>`, "find.example", true},
		{`<script src="/app.js"></script>`, "find.example", true},
		{`<script>client("AB12CD34EF", "k3y4all9")</script>`, "ab12cd34ef-dsn.algolia.net", true},
		{`<script>client("AB12CD34EF", "k3y4all9")</script>`, "zz12cd34ef-dsn.algolia.net", false},
		{`<script>find("https://find.example", "an0therkey")</script>`, "find.example", false},
		{`<script>find("https://eu.find.example", "k3y4all9")</script>`, "find.example", false},
		{`<p>A visitor wrote: find.example k3y4all9</p>`, "find.example", false},
	} {
		site := siteWithHome(t, c.home, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `find("https://find.example", "k3y4all9")`)
		})
		s := &skill.Skill{Steps: []skill.Step{{
			Method: http.MethodGet, Origin: "https://" + c.host, Path: "/", Hosted: true,
			Headers: []skill.Pair{{Name: "X-Key", Value: "k3y4all9"}, {Name: "Referer", Value: site.URL + "/"}},
		}}}
		reason := new(verify.Prober).NewSession().CheckHosted(t.Context(), s)
		require.Equal(t, c.named, reason == "", "%s: %s", c.home, reason)
	}
}
