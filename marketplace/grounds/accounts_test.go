package grounds_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/notesite"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAGroundWithoutLoginsVerifiesOnlyWhatAGuestReads(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	none := api.GroundSignIn{Kind: "none"}
	shop := w.Install(testmarket.ProductHead("Chandlery", "1.0", ""), "", "marlow")
	_, err := w.Own(shop).AsSiteOwner().OfferGround(ctx, api.GroundOffer{Origin: shop.Origin, SignIn: none})
	require.NoError(t, err)
	id := w.list(shop.Skill("Find stock"), probe{"word": "rope"}, nil).ID
	require.NoError(t, w.Grounds.Vouch(ctx, shop.Origin, testmarket.Operator))
	require.Equal(t, &api.ListedGround{Origin: shop.Origin, Vouched: true}, w.listing(id).Ground)

	_, err = w.owner.AsSiteOwner().OfferGround(ctx, api.GroundOffer{Origin: w.site.URL})
	require.ErrorContains(t, err, "the kind none")
	_, err = w.owner.AsSiteOwner().OfferGround(ctx, api.GroundOffer{Origin: w.site.URL, SignIn: none, Logins: notesite.Logins})
	require.ErrorContains(t, err, "takes no logins")
	_, err = w.owner.AsSiteOwner().OfferGround(ctx, api.GroundOffer{Origin: w.site.URL, SignIn: none})
	require.NoError(t, err)
	require.Contains(t, w.refusal(w.site.AddNote(), freshTitle, onNotes), "no proving ground with logins")
	require.Equal(t, "no_ground", string(w.Prober.Gate(ctx, w.site.FindNotes(), probe{"word": "rope"}).Code))
	require.Zero(t, w.timesSeen("POST"))

	require.Equal(t, "page", w.offer(api.GroundSignIn{}).SignIn.Kind, "logins can be added later")
	w.list(w.site.AddNote(), freshTitle, onNotes)
}

func TestASignInWithAPasswordAloneMakesAGroundAndTheListingSaysSo(t *testing.T) {
	w := newWorld(t)
	offer := func(path string, logins ...api.GroundLogin) error {
		_, err := w.owner.AsSiteOwner().OfferGround(t.Context(),
			api.GroundOffer{Origin: w.site.URL, SignIn: api.GroundSignIn{Path: path}, Logins: logins})
		return err
	}
	login := api.GroundLogin{Password: notesite.Logins[0].Password}
	require.ErrorContains(t, offer("/kiosk/login", login, notesite.Logins[1]), "two without a username")
	require.ErrorContains(t, offer("/kiosk/login", notesite.Logins...), "no page with a sign-in form")
	require.ErrorContains(t, offer("/login", login, login), "no page with a sign-in form")
	require.NoError(t, offer("/kiosk/login", login, login))

	add := w.site.AddNote()
	add.SignIn = []skill.Step{w.site.Post("/kiosk/login", "pass", "${vault.password}")}
	require.Equal(t, &api.ListedGround{Origin: w.site.URL, PasswordOnly: true}, w.list(add, freshTitle, onNotes).Ground)
	w.requireNothingLeaked()
}

func TestAVouchEndsWhenAGroundsAccountsChangeInKind(t *testing.T) {
	w := newWorld(t)
	alone := api.GroundLogin{Password: notesite.Logins[0].Password}
	none := api.GroundOffer{SignIn: api.GroundSignIn{Kind: "none"}}
	one := api.GroundOffer{SignIn: api.GroundSignIn{Path: "/kiosk/login"}, Logins: []api.GroundLogin{alone, alone}}
	two := api.GroundOffer{SignIn: api.GroundSignIn{Path: "/login"}, Logins: notesite.Logins}
	offer := func(o api.GroundOffer) api.Ground {
		w.Wait(time.Minute)
		o.Origin = w.site.URL
		g, err := w.owner.AsSiteOwner().OfferGround(t.Context(), o)
		require.NoError(t, err)
		return g
	}
	var before api.Ground
	for _, o := range []api.GroundOffer{none, two, one, two, none, one} {
		changed := offer(o)
		require.False(t, changed.Vouched)
		require.True(t, changed.OfferedAt.After(before.OfferedAt), "earlier passes do not count")
		w.vouch()
		before = offer(o)
		require.True(t, before.Vouched)
		require.Equal(t, changed.OfferedAt, before.OfferedAt)
	}
}
