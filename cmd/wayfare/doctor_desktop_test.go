package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/skill"
)

// plainDesktop is a new account with no host, proxy or market.
func plainDesktop(t *testing.T) (userHome string) {
	for _, name := range []string{
		"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
		"XDG_CURRENT_DESKTOP", "WAYFARE_MARKET",
	} {
		t.Setenv(name, "")
	}
	return emptyAccount(t)
}

// diagnosed runs the doctor with no browser, which is slow to start, and returns one finding.
func diagnosed(t *testing.T, check, state string) string {
	t.Helper()
	t.Setenv("WAYFARE_CHROMIUM", "false")
	for _, f := range jsonOf[doctorReport](t, exitFailed, "doctor").Checks {
		if f.Check == check {
			require.Equal(t, state, f.State, f)
			require.True(t, state == working || f.Fix != "", f)
			return f.Detail + " " + f.Fix
		}
	}
	require.Fail(t, "there is no such check", check)
	return ""
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestDoctorNoticesWhatAHostWouldRefuseOrHide(t *testing.T) {
	userHome := plainDesktop(t)
	diagnosed(t, "hosts", unused)
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	t.Setenv("HTTPS_PROXY", proxy.URL)
	require.Zero(t, callJSON(t, new(any), "", "setup", "codex", "cursor"))
	require.Contains(t, diagnosed(t, "hosts", working), "codex, cursor")

	writeFile(t, filepath.Join(os.Getenv("CODEX_HOME"), "config.toml"),
		"tool_output_token_limit = 1000\n[mcp_servers.web]\ncommand = '/opt/wayfare'\nargs = ['mcp']\nenv_vars = ['DISPLAY']\n")
	writeFile(t, filepath.Join(userHome, ".cursor/mcp.json"), `{"mcpServers": { // Mine.
		"`+strings.Repeat("w", 50)+`": {"command": "C:\\bin\\wayfare.exe", "args": ["mcp"]},
		"`+strings.Repeat("x", 50)+`": {"command": "another", "args": ["mcp", {}]},
		"shop": {"command": "wayfare", "args": ["mcp", "--site", "shop.example"]}}}`)
	said := diagnosed(t, "hosts", broken)
	for _, problem := range []string{"hides HTTPS_PROXY", "tool_output_token_limit", "Cursor allows 60", "shop.example"} {
		require.Contains(t, said, problem)
	}
	require.NotContains(t, said, "xxx")
}

func TestDoctorNoticesDamagedSkillsAndImportsThatMayBeWrong(t *testing.T) {
	plainDesktop(t)
	home := os.Getenv("WAYFARE_HOME")
	require.Contains(t, diagnosed(t, "imports", working), "nothing")
	writeFile(t, filepath.Join(home, "skills/one.json"), "{")
	writeFile(t, filepath.Join(home, "skills/two.json"), "")
	require.Regexp(t, `(?s)one\.json.*two\.json`, diagnosed(t, "home", broken))

	require.Zero(t, callJSON(t, new(any), "url,username,password\nhttps://shop.example,,kittiwake", "vault", "import", "-"))
	writeFile(t, filepath.Join(home, "cookies.txt"), "wiki.example\tFALSE\t/\tTRUE\t0\tsid\tk1tt1wake")
	require.Zero(t, callJSON(t, new(any), "", "vault", "import", "--cookies", "wiki.example", "--from", home+"/cookies.txt"))
	require.Regexp(t, `no username: https://shop.example.*wiki.example.*Proton Pass.*Partitioned`, diagnosed(t, "imports", working))

	writeFile(t, filepath.Join(home, "chrome.json"), `{"data_folder":"gone","sites":{"shop.example":"2999-01-01T00:00:00Z"}}`)
	require.Contains(t, diagnosed(t, "chrome", broken), "chrome://inspect")
}

func TestDoctorNoticesAProxyThatABoughtSkillCannotUse(t *testing.T) {
	plainDesktop(t)
	diagnosed(t, "proxy", unused)
	status := http.StatusOK
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
	defer proxy.Close()
	a, err := agent.Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, a.Library.Install(&skill.Skill{
		Format: skill.Format, ID: "stock", Name: "stock", Description: "Find stock", Site: "shop.example",
		Steps:   []skill.Step{{Method: http.MethodGet, Origin: "https://shop.example", Path: "/"}},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}, library.Source{Market: "https://market.example"}))
	// The resolver and the dialer are stand-ins, and only the test's own proxy is ever dialled.
	check := func(variable string, resolved ...netip.Addr) finding {
		t.Setenv("HTTPS_PROXY", variable)
		network := netguard.FromEnvironment()
		network.Resolve = func(context.Context, string, string) ([]netip.Addr, error) {
			if len(resolved) == 0 {
				return nil, errors.New("no such host")
			}
			return resolved, nil
		}
		network.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
			if address != "proxy.example:3128" {
				return nil, errors.New("refused")
			}
			return new(net.Dialer).DialContext(ctx, kind, proxy.Listener.Addr().String())
		}
		f := doctor{home: a.Home, library: a.Library, network: network}.checkProxy(t.Context())
		require.NotContains(t, f.Detail, "tern")
		return f
	}
	const right = "http://mara:tern-7@proxy.example:3128"
	public := netip.MustParseAddr("93.184.216.34")
	require.Equal(t, working, check(right, public).State)
	require.Equal(t, working, check("proxy.example:3128", public).State)
	require.Contains(t, check(right).Detail, "no such host")
	require.Contains(t, check("http://mara:tern-7@proxy.example:1", public).Detail, "nothing answers")
	require.Contains(t, check("http://mara:tern%zz@proxy.example:3128", public).Detail, "not a proxy's address")
	status = http.StatusForbidden
	require.Contains(t, check(right, public).Detail, "403 Forbidden")
}
