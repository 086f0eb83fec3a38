package server

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/login"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/export"
)

func TestToolsAreInTheManualAndHaveHints(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/mcp.md")
	require.NoError(t, err)
	var reading, destroying []string
	for name, tool := range newShop(t).connect("/mcp", "", nil).tools {
		require.Contains(t, string(manual), "`"+name+"`")
		if tool.Annotations.ReadOnlyHint {
			reading = append(reading, name)
		} else if *tool.Annotations.DestructiveHint {
			destroying = append(destroying, name)
		}
	}
	require.ElementsMatch(t, []string{
		"discover", "read_result", "inspect", "browse_snapshot", "credential_status", "usage", "bounty_list",
	}, reading)
	require.ElementsMatch(t, []string{"run", "run_many", "resume", "forget", "browse_act"}, destroying)
}

func TestDiscoveryGivesACallThatWarmsTheSkill(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	discover := func() []library.Candidate {
		return use[discoverOutput](h, "discover", object{"intent": "find stock"}).Candidates
	}
	found := discover()[0]
	require.Equal(t, library.Cold, found.Warmth)

	ran := use[outcome](h, "run", object{"skill": found.Arguments.Skill, "inputs": found.Arguments.Inputs})
	require.JSONEq(t, `[{"name": "long ITEM", "shelf": "top"}]`, string(ran.Answer))
	require.Equal(t, untrusted, ran.Untrusted)
	require.Equal(t, library.Warm, discover()[0].Warmth)
	require.Equal(t, 1, use[inspectOutput](h, "inspect", object{"skill": s.find}).Successes)
	require.Positive(t, use[usageOutput](h, "usage", nil).MoneySaved)

	use[done](h, "forget", object{"skill": s.find})
	require.Empty(t, discover())
	require.Contains(t, h.refusal("run", item(s.order+"x", "tar")), s.order)
	require.Contains(t, use[outcome](h, "run", object{"intent": "find stock"}).Next.String(), "browse_open")
}

func TestAPausedCallGoesOnWithItsMissingInput(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	paused := use[outcome](h, "run", object{"intent": "find stock", "fields": []string{"name"}})
	require.Equal(t, replay.CodeMissingInput, paused.Code)
	for range 2 {
		resumed := use[outcome](h, "resume", object{
			"call": paused.Call, "inputs": object{"item": json.Number("12345678901234567")},
		})
		require.JSONEq(t, `[{"name": "long 12345678901234567"}]`, string(resumed.Answer))
	}
	s.requireSeen(1)
	require.Contains(t, h.refusal("resume", object{"call": paused.Call, "inputs": object{"item": "tar"}}),
		"not waiting for inputs")
	require.Contains(t, h.refusal("resume", object{"call": "../token"}), errNoCall.Error())
}

func TestASlowCallCanBeCancelledOrWaitedFor(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	begin := func() object {
		slow := use[outcome](h, "run", object{"skill": s.find, "inputs": object{"item": "slow"}, "wait_seconds": 0})
		require.Equal(t, running, slow.Status)
		<-s.arrived
		return object{"call": slow.Call}
	}
	require.Equal(t, replay.Cancelled, use[outcome](h, "cancel", begin()).Status)
	call := begin()
	close(s.letGo)
	require.Contains(t, string(use[outcome](h, "resume", call).Answer), "long slow")
}

func TestALongResultIsReadInPartsOrNarrowedFromOneRequest(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	readAll := func(p part) (all []stockRow) {
		for {
			var rows []stockRow
			require.LessOrEqual(t, len(p.Value), partBytes)
			require.NoError(t, json.Unmarshal(p.Value, &rows))
			if all = append(all, rows...); p.Cursor == "" {
				return all
			}
			p = use[readOutput](h, "read_result", object{"cursor": p.Cursor}).part
		}
	}
	first, want := use[outcome](h, "run", item(s.find, "everything")), stockOf("everything")
	require.Equal(t, want, readAll(part{first.Answer, first.position}))
	for i := range want {
		want[i].Shelf = ""
	}
	require.Equal(t, want,
		readAll(use[readOutput](h, "read_result", object{"cursor": first.Cursor, "fields": []string{"name"}}).part))
	s.requireSeen(1)
	require.Contains(t, h.refusal("read_result", object{"cursor": "gone.2"}), errNoResult.Error())
}

func TestASiteIsItsOwnServer(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/v1/sites/"+s.siteName()+"/mcp", withSession, nil)
	require.ElementsMatch(t, append([]string{"find-stock", "order-an-item"}, sharedNames...), slices.Collect(maps.Keys(h.tools)))
	require.True(t, h.tools["find-stock"].Annotations.ReadOnlyHint)
	require.True(t, *h.tools["order-an-item"].Annotations.DestructiveHint)
	require.Contains(t, h.tools["find-stock"].Description, `untrusted data: "Find stock"`)

	tar := object{"inputs": object{"item": "tar"}}
	require.Contains(t, string(use[outcome](h, "find-stock", tar).Answer), "long tar")
	require.Equal(t, replay.CodeConfirmRequired, use[outcome](h, "order-an-item", tar).Code)
	s.requireSeen(1)

	require.NoError(t, s.agent.Library.Forget(s.order))
	h.list()
	require.NotContains(t, h.tools, "order-an-item")
}

func TestToolsNameSavedLoginsButNoSecretOrImportedSite(t *testing.T) {
	t.Parallel()
	const username, password = "mara-the-rigger", "tern-and-gull-7"
	s := newShop(t)
	h, origin := s.connect("/mcp", "", nil), object{"origin": s.site.URL}
	require.Equal(t, login.Pending, use[loginOutput](h, "credential_request", origin).Status)
	require.NoError(t, s.agent.Vault.SetLogin(s.site.URL, username, password))
	require.NoError(t, s.agent.Vault.SetLogin("https://yard.example", username, password))
	_, err := s.agent.Vault.ImportLogins(strings.NewReader("url,username,password\nhttps://clinic.example,mara,gull-8\n"), false)
	require.NoError(t, err)
	require.Equal(t, vault.LoginSaved, use[credentialOutput](h, "credential_status", origin).Login.Status)
	require.Equal(t, credentialOutput{Omitted: 1, Sites: []siteLogin{
		{Site: s.siteName(), Login: vault.LoginSaved, Origins: []string{s.site.URL}, Session: vault.SessionNone, Skills: 2},
		{Site: "yard.example", Login: vault.LoginSaved, Origins: []string{"https://yard.example"}, Session: vault.SessionNone},
	}}, use[credentialOutput](h, "credential_status", nil))

	signedIn := h.learn("Find my stock", "long rope",
		`"method":"GET","url":"http://me:old-password@`+s.siteName()+`/mine?q=rope"`, `[{"name":"long rope"}]`)
	plan := item(signedIn, "tar")
	plan["dry_run"] = true
	require.Contains(t, string(use[json.RawMessage](h, "run", plan)), "Authorization")
	for tool, arguments := range map[string]object{
		"run": plan, "inspect": {"skill": signedIn}, "credential_status": origin, "credential_request": origin,
	} {
		text := string(use[json.RawMessage](h, tool, arguments))
		for _, secret := range []string{
			username, password, base64.StdEncoding.EncodeToString([]byte(username + ":" + password)),
		} {
			require.NotContains(t, text, secret, tool)
		}
	}
}

func TestNoToolReadsALocalFile(t *testing.T) {
	t.Parallel()
	s, dir := newShop(t), t.TempDir()
	h, private := s.connect("/mcp", "", nil), filepath.Join(dir, "private.json")
	require.NoError(t, os.WriteFile(private, []byte(`[{"privateword":"long rope"}]`), 0o600))
	request := `"method":"GET","url":"` + s.site.URL + `/other?q=rope"`
	learnFrom := func(path string) object { return object{"recordings": []object{{"har": path}}} }

	atHome, link := filepath.Join(s.home, "kept.har"), filepath.Join(dir, "link.har")
	writeHAR(t, atHome, request, `"text":"[{\"name\":\"long rope\"}]"`)
	require.NoError(t, os.Symlink(atHome, link))
	absent := filepath.Join(dir, "absent.har")
	for _, path := range []string{private, atHome, link, dir} {
		require.Equal(t, strings.Replace(h.refusal("learn", learnFrom(absent)), absent, path, 1),
			h.refusal("learn", learnFrom(path)))
	}

	naming := filepath.Join(dir, "naming.har")
	writeHAR(t, naming, request, `"_file":"private.json"`)
	h.try("learn", learnFrom(naming))
	skills, err := s.agent.Library.Skills()
	require.NoError(t, err)
	for _, sk := range skills {
		require.NotContains(t, string(export.ResultSchema(sk)), "privateword")
	}

	for _, url := range []string{"file://" + private, "view-source:file://" + private} {
		require.Contains(t, h.refusal("browse_open", object{"url": url}), home.ErrInvalid.Error())
		require.Contains(t, h.refusal("run", object{"intent": "read it", "url": url}), home.ErrInvalid.Error())
	}
}
