package agent

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
)

// A forge is a real Gitea, behind a proxy that serves it under a prefix.
type forge struct {
	apps.Data
	origin, address string
}

func startForge(t *testing.T, seed uint64, prefix string) forge {
	proxy := httptest.NewUnstartedServer(nil)
	f := forge{Data: apps.NewData(seed), origin: "http://" + proxy.Listener.Addr().String()}
	f.address, f.Stations = f.origin+prefix, f.Stations[:1]
	in, err := apps.Gitea.Start(t.Context(), apps.Config{Dir: t.TempDir(), Data: f.Data, PublicURL: f.address}, io.Discard)
	require.NoError(t, err)
	t.Cleanup(func() { in.Stop() })
	target, err := url.Parse(in.URL)
	require.NoError(t, err)
	proxy.Config.Handler = http.StripPrefix(prefix, httputil.NewSingleHostReverseProxy(target))
	proxy.Start()
	t.Cleanup(proxy.Close)
	return f
}

func (f forge) inputs(name, value string) map[string]string {
	return map[string]string{"owner": f.Username, "repo": f.Stations[0], name: value}
}

func (f forge) teach(t *testing.T, a *Agent, intent, start, answer, input string, values []string, steps ...string) (id string) {
	for _, value := range values {
		demo := teach.Demonstration{URL: f.address + start, Intent: intent, Inputs: f.inputs(input, value), Answer: answer}
		for _, text := range steps {
			step, err := capture.ParseStep(text)
			require.NoError(t, err)
			demo.Steps = append(demo.Steps, step)
		}
		browsed, err := a.Teacher.Browse(t.Context(), demo)
		require.NoError(t, err)
		id = browsed.Skill
	}
	return id
}

func TestSkillsTravelBetweenRealGiteasWithAndWithoutAPrefix(t *testing.T) {
	if testing.Short() {
		t.Skip("it installs and starts Gitea")
	}
	t.Parallel()
	top, below := startForge(t, 1, ""), startForge(t, 2, "/tools/git")
	for _, trip := range [][2]forge{{top, below}, {below, top}} {
		from, to := trip[0], trip[1]
		a := browsingAgent(t)
		for _, f := range trip {
			require.NoError(t, a.Vault.SetLogin(f.origin, f.Username, f.Password))
		}
		runThere := func(id, input, value string) string {
			call := replay.Call{Inputs: to.inputs(input, value), Confirm: true}
			answer, err := a.Runner.RunAt(t.Context(), id, library.Site{Address: to.address}, call)
			require.NoError(t, err)
			require.Equal(t, replay.Succeeded, answer.Status, "%s to %s: %s", from.address, to.address, answer.Reason)
			require.Equal(t, replay.ViaHTTP, answer.Via)
			return string(answer.Result.Result)
		}
		read := from.teach(t, a, "Read the first issue that mentions a word", "/{owner}/{repo}/issues", ".comment .render-content",
			"word", from.Instruments[:2], "fill input[name=q] with {word}", "press Enter", "click #issue-list .issue-title")
		repair := to.Like(apps.Repair{Station: to.Stations[0]})[0]
		require.Contains(t, runThere(read, "word", repair.Code), repair.Serial)

		write := from.teach(t, a, "Open an issue", "/user/login", "h1 with {title}", "title", []string{"Loose guy wire", "Mast leans north"},
			"login", "press Enter", "wait #dashboard-repo-list", "goto "+from.address+"/{owner}/{repo}/issues/new",
			"fill #issue_title with {title}", "click #new-issue button with Create Issue")
		runThere(write, "title", "Gutter overflows")
		page, err := apps.NewClient(to.address).Get(t.Context(), "/"+to.Username+"/"+to.Stations[0]+"/issues", nil)
		require.NoError(t, err)
		require.Contains(t, page, "Gutter overflows")
	}
}
