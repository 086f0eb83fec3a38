package grounds_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/notesite"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/skill"
)

func TestASignedInReadMustWorkAsBothAccounts(t *testing.T) {
	w := newGround(t)
	s := w.site
	require.Contains(t, w.refusal(s.Skill("Show my first note", s.Get("/note", "id", "1")), nil, nil), "not as the second")
	require.Contains(t, w.refusal(s.Skill("Show my notes", s.Get("/people/marlow")), nil, nil), "as a constant")
	l := w.list(s.Skill("Show the notes of a person", s.Get("/people/${input.person}")), probe{"person": "{account}"}, nil)
	require.True(t, l.NeedsLogin)
	require.Equal(t, "passed", w.nextCheck(l.ID))
}

func TestAWriteIsReadBackAsBothAccounts(t *testing.T) {
	w := newGround(t)
	s := w.site
	for want, readBack := range map[string]*api.ReadBack{
		"needs a read-back":    nil,
		"must lack the values": {Page: "/find?q={fresh}"},
		"does not show":        {Page: "/"},
		"either a page":        {},
		"neither the probe":    {Page: "/notes?q={fresh:other}"},
		"needs a setup":        {Page: "/notes", Gone: true},
		"a verified read":      {Skill: "no-such-skill"},
	} {
		require.Contains(t, w.refusal(s.AddNote(), freshTitle, readBack), want)
	}
	require.Contains(t, w.refusal(s.AddNote(), probe{"title": "rope"}, onNotes), "put {fresh}")
	s.Do(func() { s.Forgetful = true })
	require.Contains(t, w.refusal(s.AddNote(), freshTitle, onNotes), "does not show {fresh}")
	s.Do(func() { s.Forgetful, s.Notes = false, s.Notes[:2] })

	l := w.list(s.AddNote(), freshTitle, &api.ReadBack{Page: "/people/{account}?q={fresh}"})
	require.True(t, l.Writes)
	s.Do(func() {
		for _, login := range notesite.Logins {
			require.True(t, slices.ContainsFunc(s.Notes[2:], func(n notesite.Note) bool { return n.Owner == login.Username }))
		}
	})
	require.Equal(t, "passed", w.nextCheck(l.ID))
	require.Equal(t, api.SkillActive, w.listing(l.ID).Health.State)
	copied := w.publishAs(w.Buyer(0), s.Skill("Add a note", s.Post("/notes", "title", "${input.title}", "x", "y")),
		api.PublishRequest{Probe: freshTitle, ReadBack: onNotes})
	require.Equal(t, api.SubmissionRejected, copied.State)
	w.requireNothingLeaked()
}

func TestAnUpdateAndADeleteAreProvedOnARecordThatASetupMakes(t *testing.T) {
	w := newGround(t)
	s := w.site
	find, add := w.list(s.FindNotes(), probe{"word": "rope"}, nil).ID, w.list(s.AddNote(), freshTitle, onNotes).ID
	plan := func(word string, gone bool) *api.ReadBack {
		return &api.ReadBack{Skill: find, Inputs: probe{"word": word}, Setup: add, SetupInputs: probe{"title": "{fresh:old}"}, Gone: gone}
	}
	byID := probe{"id": "{made:/id}"}
	edit := w.list(s.Skill("Rename a note", s.Post("/notes/edit", "id", "${input.id}", "title", "${input.title}")),
		probe{"id": "{made:/id}", "title": "{fresh}"}, plan("{fresh}", false))
	remove := w.list(s.Skill("Delete a note", s.Post("/notes/delete", "id", "${input.id}")), byID, plan("{fresh:old}", true))
	require.Equal(t, "passed", w.nextCheck(edit.ID))
	require.Equal(t, "passed", w.nextCheck(remove.ID))

	keeps := s.Skill("Archive a note", s.Post("/notes", "title", "${input.id}"))
	require.Contains(t, w.refusal(keeps, byID, plan("{fresh:old}", true)), "still shows")
	clears := s.Skill("Remove one note", s.Post("/notes/clear", "id", "${input.id}"))
	require.Contains(t, w.refusal(clears, byID, plan("{fresh:old}", true)), "a record that it was not given")

	s.Do(func() { s.Create = "/moved" })
	require.Equal(t, "inconclusive read_back", w.nextCheck(remove.ID), "a broken setup is no fault of the delete")
}

func TestAWriteIsSoldRefundedAndRepairedLikeAnyOther(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	s := w.site
	require.Contains(t, w.refusal(s.AddNote(), freshTitle, onNotes), "is no proving ground")
	unverified := w.publishAs(w.seller, s.AddNote(), api.PublishRequest{Unverified: true}).Listing
	require.Equal(t, api.SkillUnverified, unverified.Health.State)
	require.Nil(t, unverified.Ground)
	s.Do(func() { require.NotContains(t, strings.Join(s.Seen, "\n"), "POST") })

	w.offer(api.GroundSignIn{})
	l := w.list(s.AddNote(), freshTitle, onNotes)
	require.Equal(t, unverified.ID, l.ID)
	require.Greater(t, l.Price, unverified.Price)
	buyer := w.Buyer(usdc.Dollar)
	_, receipt, err := buyer.Install(ctx, l.ID, api.AnyPrice)
	require.NoError(t, err)
	earnings, err := w.seller.Earnings(ctx, "")
	require.NoError(t, err)
	require.Positive(t, earnings.Held)

	s.Do(func() { s.Create = "/v2/notes" })
	for range 5 {
		require.Equal(t, "failed not_found", w.nextCheck(l.ID))
	}
	require.Equal(t, api.SkillDisabled, w.listing(l.ID).Health.State)
	account, err := buyer.Account(ctx)
	require.NoError(t, err)
	require.Equal(t, receipt.Amount, account.Balance)

	mender := w.Buyer(0)
	repair := w.publishAs(mender, s.AddNote(), api.PublishRequest{Probe: freshTitle, ReadBack: onNotes, Replaces: l.ID})
	require.Equal(t, api.SubmissionListed, repair.State, repair.Reason)
	versions, err := mender.Versions(ctx, l.ID, "")
	require.NoError(t, err)
	require.True(t, versions.Versions[0].Repair)
	require.Equal(t, "passed", w.nextCheck(l.ID))
	_, _, err = w.Buyer(usdc.Dollar).Install(ctx, l.ID, api.AnyPrice)
	require.NoError(t, err)
	earnings, err = mender.Earnings(ctx, "")
	require.NoError(t, err)
	require.Positive(t, earnings.Held)
}

func TestAStrangerCannotAddAWriteToAWorkingSkill(t *testing.T) {
	w := newGround(t)
	s := w.site
	l := w.list(s.AddNote(), freshTitle, onNotes)
	greedy := s.Skill("Add a note", s.Post("/notes/clear", "all", "yes"), s.Post("/notes", "title", "${input.title}"))
	got := w.publishAs(w.Buyer(0), greedy, api.PublishRequest{Probe: freshTitle, ReadBack: onNotes, Replaces: l.ID})
	require.Contains(t, got.Reason, "makes a write that")
	require.Equal(t, 1, w.listing(l.ID).Version)
}

func TestAnOwnerCanDescribeASignInThatNoPageShows(t *testing.T) {
	w := newWorld(t)
	s := w.site
	w.offer(api.GroundSignIn{Kind: "json", Path: "/api/session", UsernameField: "account.name", PasswordField: "account.password"})
	require.Contains(t, w.refusal(s.FindNotes(), probe{"word": "rope"}, nil), "somewhere else than the ground's sign-in")
	byJSON := s.FindNotes()
	byJSON.SignIn[0].Path = "/api/session"
	byJSON.SignIn[0].Body = &skill.Body{Kind: skill.JSON, Text: `{"account":{"name":"${vault.username}","password":"${vault.password}"}}`}
	w.list(byJSON, probe{"word": "rope"}, nil)
	w.requireNothingLeaked()

	w.offer(api.GroundSignIn{Kind: "basic", Path: "/notes"})
	byBasic := s.AddNote()
	byBasic.SignIn, byBasic.Steps[0].Headers = nil, notesite.Pairs("Authorization", "Basic ${vault.basic}")
	w.list(byBasic, freshTitle, onNotes)
}

func TestReviewsCannotUseUpTheWritesThatChecksNeed(t *testing.T) {
	w, ctx := newGround(t), t.Context()
	s := w.site
	// The day must not end during the test.
	w.Wait(time.Until(time.Now().UTC().Truncate(24 * time.Hour).Add(25 * time.Hour)))
	l := w.list(s.AddNote(), freshTitle, onNotes)
	allowed, err := w.Grounds.Spend(ctx, s.URL, grounds.MaxDailyWrites-w.grounds()[0].WritesToday, true)
	require.NoError(t, err)
	require.True(t, allowed)
	s.Do(func() { s.Seen = nil })
	other := s.Skill("Add a reminder", s.Post("/notes", "title", "remind ${input.title}"))
	require.Contains(t, w.refusal(other, freshTitle, onNotes), "all the writes")
	s.Do(func() { require.NotContains(t, strings.Join(s.Seen, "\n"), "POST") })
	require.Equal(t, "passed", w.nextCheck(l.ID))
	w.Wait(24 * time.Hour)
	w.list(other, freshTitle, onNotes)
}
