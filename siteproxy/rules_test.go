package siteproxy

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"

func chargedBy(rules Rules, userAgent, target string) bool {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	r.Header.Set("User-Agent", userAgent)
	return rules.charges(r)
}

func TestAPaidPathCostsInEverySpelling(t *testing.T) {
	t.Parallel()
	rules := Rules{Paid: []string{"/data/report/", "/caf%C3%A9"}, Free: []string{"/data/report/sample", "/static"}}
	for _, target := range []string{
		"/data/report", "/data/report/", "/data/report/7?x=1", "http://other.example/data/report", "/café", "/CAF%C3%89/menu",
		"/DATA/Report", "/d%61ta/report", "/d%2561ta/report", "/d%2561ta/report/100%25", "/data%2Freport", `/data\report`,
		"//data//report", "/./data/./report", "/data;v=1/report;x", "/data/report.json", "/data/report.", "/data/report%20",
		"/static/../data/report", "/static/%2e%2e/data/report", "/static/%252e%252e/data/report", "/static/..;/data/report",
		"/a%2Fb/../data/report", `/a\b/../data/report`, "/data//../report", "/data/report/sample/../7",
		"/data/report/SAMPLE", "/data/report/samples",
	} {
		assert.True(t, chargedBy(rules, browser, target), target)
	}
	for _, target := range []string{"/", "/data", "/data/reports", "/x/data/report",
		"/?next=/data/report", "/data/report/sample", "/data/report/sample/a%20b", "/static/a..b"} {
		assert.False(t, chargedBy(rules, browser, target), target)
	}
}

func TestOnlyDeclaredAgentsPayElsewhere(t *testing.T) {
	t.Parallel()
	rules := Rules{Agents: true, AgentNames: []string{"Harvester"}, Free: []string{"/about"}}
	for userAgent, pays := range map[string]bool{
		replay.DefaultUserAgent: true, "Mozilla/5.0 (compatible; GPTBot/1.2)": true, "harvester 2": true,
		browser: false, "Mozilla/5.0 (compatible; Googlebot/2.1)": false, "curl/8.5": false, "": false,
	} {
		assert.Equal(t, pays, chargedBy(rules, userAgent, "/"), userAgent)
		assert.Equal(t, pays, chargedBy(rules, userAgent, "/about/../stock"), userAgent)
		assert.False(t, chargedBy(rules, userAgent, "/about"), userAgent)
		assert.False(t, chargedBy(Rules{}, userAgent, "/"), userAgent)
		assert.False(t, chargedBy(Rules{Agents: true, Paid: []string{"/"}}, userAgent, "/robots.txt"), userAgent)
	}
}

func TestRulesThatWouldNotDoWhatTheySeemAreRefused(t *testing.T) {
	t.Parallel()
	for _, rules := range []Rules{{Paid: []string{"api"}}, {Paid: []string{"/api/*"}},
		{Free: []string{"/a?b"}}, {AgentNames: []string{" "}}} {
		require.Error(t, rules.validate(), rules)
	}
}
