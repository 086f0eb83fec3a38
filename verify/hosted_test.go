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
		{`<script type="application/json">{"post": "https://find.example k3y4all9"}</script>`, "find.example", false},
		{`<p>A visitor wrote: find.example k3y4all9</p>`, "find.example", false},
	} {
		site := siteWithHome(t, c.home, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `find("https://find.example", "k3y4all9")`)
		})
		s := &skill.Skill{Site: site.Listener.Addr().String(), Steps: []skill.Step{{
			Method: http.MethodGet, Origin: "https://" + c.host, Path: "/", Hosted: true,
			Headers: []skill.Pair{{Name: "X-Key", Value: "k3y4all9"}, {Name: "Referer", Value: site.URL + "/"}},
		}}}
		reason := new(verify.Prober).NewSession().CheckHosted(t.Context(), s)
		require.Equal(t, c.named, reason == "", "%s: %s", c.home, reason)
	}
}

func TestASellerCannotPutAnAccountOfTheirOwnInAHostedStep(t *testing.T) {
	t.Parallel()
	site := siteWithHome(t, `<script>find("https://find.example", "k3y4all9")</script>`, http.NotFound)
	check := func(siteName, key string) string {
		return new(verify.Prober).NewSession().CheckHosted(t.Context(), &skill.Skill{
			Site: siteName, Inputs: []skill.Input{{Name: "key", Default: "s3ll3rsk3y"}},
			Steps: []skill.Step{{
				Method: http.MethodGet, Origin: "https://find.example", Path: "/", Hosted: true,
				Headers: []skill.Pair{{Name: "X-Key", Value: key}, {Name: "Referer", Value: site.URL + "/"}},
			}},
		})
	}
	own := site.Listener.Addr().String()
	require.Empty(t, check(own, "k3y4all9"))
	for _, key := range []string{"${input.key}", "80417263", "sellerskey"} {
		require.Contains(t, check(own, key), "does not name", key)
	}
	require.Contains(t, check("shop.example", "k3y4all9"), "is not the top page")
}
