//go:build interop

package interop

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/server/ingress"
	"github.com/wayfare-market/wayfare/replica"
)

const alertRules = "../deploy/alerts.yml"

func TestPromtoolAcceptsTheMetricsAndTheRules(t *testing.T) {
	promtool := fromDebian(t, "promtool", "prometheus")
	outputOf(t, promtool, "check", "rules", alertRules)
	outputOf(t, promtool, "test", "rules", "testdata/alerts_test.yml")

	m, config := testmarket.New(t), replica.Config{Limits: ingress.Limits{Rate: 1, MaxRequests: 8}}
	for _, listener := range []*net.Listener{&config.Public, &config.Private} {
		var err error
		*listener, err = net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
	}
	ended := make(chan error)
	go func() { ended <- replica.Run(t.Context(), m.Market, config) }()
	t.Cleanup(func() { require.NoError(t, <-ended) })
	// The last of these are past the rate.
	for range 10 {
		bodyOf(t, "http://"+config.Public.Addr().String()+"/v1/fees")
	}
	metrics := bodyOf(t, "http://"+config.Private.Addr().String()+"/metrics")
	lint := exec.CommandContext(t.Context(), promtool, "check", "metrics")
	lint.Stdin = strings.NewReader(metrics)
	complaints, err := lint.CombinedOutput()
	require.NoError(t, err, "%s", complaints)

	rules, manual, tests := fileText(t, alertRules), fileText(t, "../docs/operations.md"), fileText(t, "testdata/alerts_test.yml")
	for _, used := range regexp.MustCompile(`wayfare_\w+|(backlog|outcome)="\w+"`).FindAllString(rules, -1) {
		require.Contains(t, metrics, used)
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(rules, -1) {
		require.Contains(t, manual, "`"+alert[1]+"`")
		require.Contains(t, tests, alert[1])
	}
}

func bodyOf(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
