package grounds_test

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/notesite"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
)

func TestOnlyAProvenOwnerOffersAGroundAndOnlyWithLoginsThatWork(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	good := api.GroundOffer{Origin: w.site.URL, Logins: notesite.Logins}
	w.site.Do(func() { w.site.Seen = nil })
	_, err := w.seller.AsSiteOwner().OfferGround(ctx, good)
	require.ErrorContains(t, err, "not the proven owner")
	w.site.Do(func() { require.Empty(t, w.site.Seen) })

	first := notesite.Logins[0]
	for want, change := range map[string]func(*api.GroundOffer){
		"two different accounts": func(o *api.GroundOffer) { o.Logins = []api.GroundLogin{first, first} },
		"at least 12 bytes":      func(o *api.GroundOffer) { o.Logins = []api.GroundLogin{first, {Username: "quill", Password: "short"}} },
		"login 2: the ground refused": func(o *api.GroundOffer) {
			o.Logins = []api.GroundLogin{first, {Username: "quill", Password: "not the password"}}
		},
		"no page with a sign-in form": func(o *api.GroundOffer) { o.SignIn.Path = "/notes" },
		"is a path":                   func(o *api.GroundOffer) { o.SignIn.Path = "@example.com/" },
		"made-up login":               func(o *api.GroundOffer) { o.SignIn = api.GroundSignIn{Kind: "form", Path: "/"} },
		"json, basic or none":         func(o *api.GroundOffer) { o.SignIn.Kind = "magic" },
		"no path":                     func(o *api.GroundOffer) { o.Origin += "/notes" },
	} {
		offer := good
		change(&offer)
		_, err := w.owner.AsSiteOwner().OfferGround(ctx, offer)
		require.ErrorContains(t, err, want)
		requireNoPassword(t, err.Error())
	}
	require.Empty(t, w.grounds())

	g := w.offer(api.GroundSignIn{})
	require.Equal(t, api.GroundSignIn{Kind: "page", Path: "/login"}, g.SignIn)
	shown, err := json.Marshal(w.grounds())
	require.NoError(t, err)
	require.NotContains(t, string(shown), first.Username)
	w.requireNothingLeaked()

	_, err = w.seller.AsSiteOwner().WithdrawGround(ctx, w.site.URL)
	require.ErrorContains(t, err, "does not offer")
	left, err := w.owner.AsSiteOwner().WithdrawGround(ctx, w.site.URL)
	require.NoError(t, err)
	require.Empty(t, left.Grounds)
}

func TestAVouchIsLoggedAndEndsWithTheOwner(t *testing.T) {
	w, ctx := newGround(t), t.Context()
	id := w.list(w.site.FindNotes(), probe{"word": "rope"}, nil).ID
	ground := func(vouched bool) *api.ListedGround { return &api.ListedGround{Origin: w.site.URL, Vouched: vouched} }
	require.Equal(t, ground(false), w.listing(id).Ground)
	require.Error(t, w.Grounds.Vouch(ctx, "https://nothing.example", testmarket.Operator))
	require.NoError(t, w.Grounds.Vouch(ctx, w.site.URL, testmarket.Operator))
	require.NoError(t, w.Grounds.Unvouch(ctx, w.site.URL, testmarket.Operator))
	require.Equal(t, ground(false), w.listing(id).Ground)
	require.NoError(t, w.Grounds.Vouch(ctx, w.site.URL, testmarket.Operator))
	entries, err := w.AdminLog.List(ctx, adminlog.Query{Subject: w.site.URL, Limit: 10})
	require.NoError(t, err)
	require.Len(t, entries, 3)
	w.offer(api.GroundSignIn{})
	require.Equal(t, ground(true), w.listing(id).Ground, "new logins keep the vouch")

	heir := w.Buyer(0)
	w.site.Do(func() { w.site.Proof += "\n" + w.ProofLine(heir) })
	_, err = heir.AsSiteOwner().VerifyClaim(ctx, w.site.URL)
	require.NoError(t, err)
	require.Len(t, w.grounds(), 1, "a wallet that is still waiting changes nothing")
	w.Wait(49 * time.Hour)
	require.NoError(t, w.Sites.Recheck(ctx))
	require.Empty(t, w.grounds())
	require.Equal(t, ground(false), w.listing(id).Ground)
	require.Equal(t, "inconclusive no_ground", w.nextCheck(id))
}

func TestAGroundEndsWhenItsClaimLapses(t *testing.T) {
	w, ctx := newGround(t), t.Context()
	id := w.list(w.site.AddNote(), freshTitle, onNotes).ID
	w.site.Do(func() { w.site.Proof, w.site.Seen = "", nil })
	w.Wait(25 * time.Hour)
	require.NoError(t, w.Sites.Recheck(ctx))
	require.Empty(t, w.grounds())
	require.Equal(t, "inconclusive no_ground", w.nextCheck(id))
	w.site.Do(func() { require.NotContains(t, strings.Join(w.site.Seen, "\n"), "POST") })
	w.Wait(8 * 24 * time.Hour)
	w.Sweep()
	require.Equal(t, api.SkillUnverified, w.listing(id).Health.State)
}

func TestLoginsOpenOnlyUnderTheirKeyAndAtTheirDoor(t *testing.T) {
	w, ctx := newGround(t), t.Context()
	opens := func(keys ...[]byte) bool {
		s := &grounds.Service{DB: w.DB, Keys: keys, Now: w.Now, Logger: w.Logger}
		require.NoError(t, s.Reseal(ctx))
		g, err := s.Open(ctx, w.site.URL)
		require.NoError(t, err)
		return g != nil && g.Logins[1].Password == notesite.Logins[1].Password
	}
	old, next := w.Config.GroundKeys[0], []byte(rand.Text()+rand.Text())
	require.False(t, opens(next))
	require.True(t, opens(next, old))
	require.True(t, opens(next))
	require.False(t, opens(old))
	_, err := w.DB.Exec(ctx, `UPDATE grounds SET door = jsonb_set(door, '{post}', '"/notes"')`)
	require.NoError(t, err)
	require.False(t, opens(next))
}
