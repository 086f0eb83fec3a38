package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestPublishingForAnotherSiteLeavesOutTheHome(t *testing.T) {
	m := testmarket.New(t)
	m.KeepReviewing()
	install := func(name, prefix string) *testmarket.Installation {
		return m.Install(testmarket.ProductHead(name, "1.2", prefix), prefix, "Ann")
	}
	private, demo, other := install("Quillmark", ""), install("Quillmark", "/shop"), install("Tallybook", "")
	seller, own := m.Buyer(0), private.Skill("Find stock by name")
	settleIn(t, m, seller)
	a, err := agent.Open(os.Getenv("WAYFARE_HOME"))
	require.NoError(t, err)
	require.NoError(t, a.Library.Install(own, library.Source{}))
	publish := func(site string, flags ...string) []string {
		return append([]string{"publish", own.ID, "--probe", "word=rope", "--site", site}, flags...)
	}

	require.Regexp(t, "(?i)quillmark.*tallybook", jsonOf[failure](t, exitFailed, publish(other.Origin)...).Error)
	jsonOf[failure](t, exitUsage, publish("ftp://demo.example")...)
	shown := jsonOf[struct{ YAML string }](t, 0, publish(demo.Origin+"/shop", "--dry-run")...).YAML

	listed := jsonOf[api.Submission](t, 0, publish(demo.Origin+"/shop")...)
	require.Equal(t, demo.Origin, listed.Listing.Origin)
	require.Equal(t, "Quillmark", listed.Listing.Product.Name)
	source, err := seller.Source(t.Context(), listed.Skill)
	require.NoError(t, err)
	port := private.Origin[strings.LastIndex(private.Origin, ":")+1:]
	for _, text := range []string{shown, source.YAML} {
		require.Contains(t, text, "/shop/stock")
		require.NotRegexp(t, `\b`+port+`\b`, text)
	}
	installed, err := a.Library.Get(own.ID)
	require.NoError(t, err)
	require.Equal(t, []string{private.Origin}, installed.Skill.Origins(), "the local skill stays at home")
}
