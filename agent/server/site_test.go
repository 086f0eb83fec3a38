package server

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

// newBranch starts another installation of the shop's site, under a prefix, and returns its address.
func newBranch(t *testing.T) (*shop, string) {
	branch := &shop{t: t}
	mux := http.NewServeMux()
	mux.Handle("/branch/stock", branch)
	mux.Handle("/branch/orders", branch)
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	return branch, site.URL + "/branch"
}

func at(site string, call object) object {
	call["site"] = site
	return call
}

func TestEachWayToRunGoesToTheSiteThatItNames(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	branch, site := newBranch(t)
	h := s.connect("/mcp", "", nil)
	body := func(name string) string { return `"site": "` + site + `", "inputs": {"item": "` + name + `"}}` }

	for name, o := range map[string]outcome{
		"tar":  use[outcome](h, "run", at(site, item(s.find, "tar"))),
		"oar":  use[outcome](h, "run_many", at(site, eachItem(s.find, "oar"))),
		"keel": use[outcome](h, "run_many", object{"steps": []object{at(site, item(s.find, "keel"))}}),
		"helm": fetch[outcome](s, "POST /v1/intent/resolve", `{"skill": "`+s.find+`", `+body("helm")),
		"sail": fetch[outcome](s, "POST /v1/batches", `{"skill": "`+s.find+`", `+body("sail")),
	} {
		require.Contains(t, string(o.Answer), "long "+name, o.Reason)
	}
	_, text := s.rest("POST /v1/skills/"+s.find+"/run", "{"+body("bell"))
	require.Contains(t, text, "long bell")

	paused := use[outcome](h, "run", object{"skill": s.find, "site": site})
	require.Equal(t, replay.CodeMissingInput, paused.Code)
	require.Equal(t, replay.Succeeded, use[outcome](h, "resume", object{"call": paused.Call, "inputs": object{"item": "net"}}).Status)

	use[outcome](h, "run_many", object{"steps": []object{{"skill": s.find}}, "save_as": "look"})
	require.Equal(t, replay.Succeeded, use[outcome](h, "run_many", object{"chain": "look", "site": site, "each": []object{{"item": "pin"}}}).Status)
	branch.requireSeen(8)
	s.requireSeen(0)

	use[outcome](h, "run", item(s.find, "tar"))
	s.requireSeen(1) // The branch's answer is not the home's.
}

func TestAWriteElsewhereIsAskedAndSentForThatSiteAlone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	branch, site := newBranch(t)
	questions := make(chan string, 10)
	h := s.connect("/mcp", "", func(question string) *mcp.ElicitResult {
		questions <- question
		return &mcp.ElicitResult{Action: "accept", Content: object{approveField: true}}
	})
	require.Equal(t, replay.Succeeded, use[outcome](h, "run", at(site, item(s.order, "tar"))).Status)
	require.Equal(t, replay.Succeeded, use[outcome](h, "run_many", at(site, eachItem(s.order, "oar"))).Status)
	require.Len(t, questions, 2)
	for range 2 {
		question := <-questions
		require.Contains(t, question, site)
		require.NotContains(t, question, s.site.URL)
	}

	// A call that is approved later, and resumed by another server, keeps its site.
	mute := s.connect("/mcp", "", nil)
	for _, paused := range []outcome{
		use[outcome](mute, "run", at(site, item(s.order, "net"))), use[outcome](mute, "run_many", at(site, eachItem(s.order, "pin"))),
	} {
		require.NoError(t, s.agent.Approvals.Grant(paused.Call))
		s.start()
		require.Equal(t, replay.Succeeded, fetch[outcome](s, "POST /v1/calls/"+paused.Call+"/resume", "").Status)
	}
	branch.requireSeen(0, "tar", "oar", "net", "pin")
	s.requireSeen(0)
}

func TestASiteThatIsNoAddressIsRefusedAndNothingGoesHome(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, site := range []string{"ftp://shop.example", "http://", " ", "http://ann:secret@" + s.siteName()} {
		for _, route := range []string{"/v1/skills/" + s.find + "/run", "/v1/intent/resolve", "/v1/batches"} {
			body := `{"site": "` + site + `", "inputs": {"item": "tar"}`
			if route != "/v1/skills/"+s.find+"/run" {
				body += `, "skill": "` + s.find + `"`
			}
			status, text := s.rest("POST "+route, body+"}")
			require.Equal(t, http.StatusBadRequest, status, "%s %q: %s", route, site, text)
			require.NotContains(t, text, "secret")
		}
	}
	s.requireSeen(0)
}
