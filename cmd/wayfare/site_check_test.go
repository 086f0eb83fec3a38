package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/sitecheck"
	"github.com/wayfare-market/wayfare/dev/notesite"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

func TestASiteCheckSaysWhatAStagingCopyWouldBreak(t *testing.T) {
	m := testmarket.New(t)
	seller, read := m.Buyer(0), m.ShopSkill("Find stock")
	require.Equal(t, api.SubmissionListed, m.Publish(seller, read, map[string]string{"word": "rope"}).State)
	write := read.Clone()
	write.Name, write.Description, write.Steps[0].Method, write.Steps[0].Path = "order", "Order an item", http.MethodPost, "/orders"
	write.ID = identity.Derive(write)
	write.Relabel()
	verdict := m.Review(seller, m.Submit(seller, write, api.PublishRequest{Unverified: true}))
	require.Equal(t, api.SubmissionListed, verdict.State, verdict.Reason)

	live, err := url.Parse(read.Steps[0].Origin)
	require.NoError(t, err)
	var hasMoved atomic.Bool
	var writes atomic.Int64
	staging := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			writes.Add(1)
		}
		if hasMoved.Load() {
			http.NotFound(w, r)
			return
		}
		httputil.NewSingleHostReverseProxy(live).ServeHTTP(w, r)
	}))
	defer staging.Close()
	settleIn(t, m, m.Buyer(usdc.Dollar))
	check := func(code int, flags ...string) sitecheck.Report {
		t.Helper()
		return jsonOf[sitecheck.Report](t, code, append([]string{"site", "check", staging.URL, "--site", live.String()}, flags...)...)
	}

	report := check(0)
	require.Equal(t, sitecheck.ReadsPassed, report.Status)
	require.Equal(t, []int{1, 1}, []int{report.Passed, report.Skipped})
	require.Positive(t, report.Paid)
	require.Zero(t, check(0).Paid, "a skill is bought once")
	require.Equal(t, sitecheck.Incomplete, check(exitInputRequired, "--inputs", fileWith(t, `{"find-stock": {"word": "zinc"}}`)).Status)
	require.Equal(t, sitecheck.Incomplete, check(exitInputRequired, "--confirm", "--trust-skill", verdict.Skill).Status, "no probe")
	lamp := fileWith(t, `{"order": {"word": "lamp"}}`)
	require.Equal(t, sitecheck.CodeNotVouched, findingOf(t, check(0, "--confirm", "--inputs", lamp), verdict.Skill).Code)
	require.Zero(t, writes.Load())

	report = check(exitInputRequired, "--confirm", "--trust-skill", verdict.Skill, "--inputs", lamp)
	require.Equal(t, sitecheck.Unconfirmed, findingOf(t, report, verdict.Skill).Verdict, "it has no read-back")
	require.EqualValues(t, 1, writes.Load())

	hasMoved.Store(true)
	report = check(exitFailed, "--except", "order")
	require.Len(t, report.Skills, 1)
	require.Equal(t, sitecheck.Broken, report.Skills[0].Verdict)
	require.Contains(t, jsonOf[failure](t, exitUsage, "site", "check", live.String(), "--product", "none").Error, "no product")
}

func findingOf(t *testing.T, report sitecheck.Report, id string) sitecheck.Finding {
	t.Helper()
	at := slices.IndexFunc(report.Skills, func(f sitecheck.Finding) bool { return f.Skill == id })
	require.GreaterOrEqual(t, at, 0, report)
	return report.Skills[at]
}

func TestASiteCheckRunsAStrangersSkillOnlyIfItIsNamed(t *testing.T) {
	m := testmarket.New(t)
	install := func(owner string) *testmarket.Installation {
		return m.Install(testmarket.ProductHead("Quillmark", "1.2", ""), "", owner)
	}
	list := func(at *testmarket.Installation) string {
		verdict := m.Publish(m.Buyer(0), at.Skill("Find stock by name"), map[string]string{"word": "rope"})
		require.Equal(t, api.SubmissionListed, verdict.State, verdict.Reason)
		return verdict.Skill
	}
	strangers, ground, staging := list(install("a stranger")), install("the ground"), install("Ann")
	m.VouchFor(ground)
	vouched := list(ground)
	settleIn(t, m, m.Buyer(usdc.Dollar))
	check := func(flags ...string) sitecheck.Report {
		return jsonOf[sitecheck.Report](t, 0, append([]string{"site", "check", staging.Origin}, flags...)...)
	}

	report := check("--confirm", "--trust")
	require.Equal(t, sitecheck.Passed, findingOf(t, report, vouched).Verdict)
	require.Equal(t, sitecheck.CodeNotVouched, findingOf(t, report, strangers).Code)
	require.Zero(t, findingOf(t, report, strangers).Paid)
	require.Equal(t, 2, check("--trust-skill", strangers).Passed)
	require.Equal(t, sitecheck.CodeNotVouched, findingOf(t, check(), strangers).Code, "owning it is no trust")
}

func TestASiteCheckReadsWritesBackAndSendsNoneThatIsLeftOut(t *testing.T) {
	m, live, staging := testmarket.New(t), notesite.New(), notesite.New()
	defer live.Close()
	defer staging.Close()
	owner := m.Buyer(0)
	live.Do(func() { live.Proof = m.ProofLine(owner) })
	m.ClaimSite(owner, live.URL, 0)
	_, err := owner.AsSiteOwner().OfferGround(t.Context(), api.GroundOffer{Origin: live.URL, Logins: notesite.Logins})
	require.NoError(t, err)
	type probe = map[string]string
	list := func(s *skill.Skill, inputs probe, plan *api.ReadBack) string {
		verdict := m.Review(owner, m.Submit(owner, s, api.PublishRequest{Probe: inputs, ReadBack: plan}))
		require.Equal(t, api.SubmissionListed, verdict.State, verdict.Reason)
		return verdict.Skill
	}
	find := list(live.FindNotes(), probe{"word": "rope"}, nil)
	add := list(live.AddNote(), probe{"title": "{fresh}"}, &api.ReadBack{Page: "/notes"})
	remove := list(live.Skill("Delete a note", live.Post("/notes/delete", "id", "${input.id}")), probe{"id": "{made:/id}"},
		&api.ReadBack{Skill: find, Inputs: probe{"word": "{fresh}"}, Setup: add, SetupInputs: probe{"title": "{fresh}"}, Gone: true})
	settleIn(t, m, m.Buyer(usdc.Dollar))
	a, err := agent.Open(os.Getenv("WAYFARE_HOME"))
	require.NoError(t, err)
	a.Vault.WorkFactor = 4
	require.NoError(t, a.Vault.SetLogin(staging.URL, notesite.Logins[0].Username, notesite.Logins[0].Password))
	check := func(code int, flags ...string) sitecheck.Report {
		return jsonOf[sitecheck.Report](t, code, append([]string{"site", "check", staging.URL, "--site", live.URL, "--confirm"}, flags...)...)
	}

	skipped := findingOf(t, check(exitInputRequired, "--except", add), remove)
	require.Equal(t, sitecheck.CodeNeedsLeftOut, skipped.Code)
	require.Empty(t, skipped.Effects)
	require.Zero(t, skipped.Paid)

	report := check(0)
	require.True(t, findingOf(t, report, add).ReadBack && findingOf(t, report, remove).ReadBack, report)
	given := func(code int, inputs string) sitecheck.Finding {
		return findingOf(t, check(code, "--except", remove, "--except", find, "--inputs", fileWith(t, `{"`+add+`": `+inputs+`}`)), add)
	}
	const title = `{"title": "Tom's <b> \"rope\" & tar"}`
	require.True(t, given(0, title).ReadBack)
	require.True(t, given(0, title).ReadBack, "a second note of that title shows too")

	staging.Do(func() { staging.Forgetful = true })
	require.Equal(t, sitecheck.Unconfirmed, given(exitInputRequired, title).Verdict, "the earlier notes prove nothing")
	for _, dropped := range []string{`{"title": "Mend the sail"}`, `{"title": "Sail {fresh}"}`, `{}`} {
		require.Equal(t, sitecheck.CodeNotShown, given(exitFailed, dropped).Code, dropped)
	}
	require.Equal(t, sitecheck.CodeNotShown, findingOf(t, check(exitFailed), add).Code)
}
