package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/web"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
)

// An audience is who a page or an action is for.
type audience int

const (
	admins audience = iota
	// the wallet that owns the thing, which is self. Another wallet is refused, or sees only its own things.
	owner
	wallets
	everyone
)

// A use is one request to a route, about things that belong to the world's member self.
type use struct {
	pattern  string
	audience audience
	// wildcard is the value for the pattern's wildcard, and more is a page's query or an action's form.
	wildcard, more string
	// shows is text that the page must show to its audience, and to nobody else.
	shows string
	// status is what the audience gets, if that is not 200 for a page or 303 for an action.
	status int
}

func (u use) isPage() bool { return strings.HasPrefix(u.pattern, "GET ") }

func (u use) path() string {
	_, path, _ := strings.Cut(strings.TrimSuffix(u.pattern, "{$}"), " ")
	if before, rest, ok := strings.Cut(path, "{"); ok {
		_, after, _ := strings.Cut(rest, "}")
		path = before + u.wildcard + after
	}
	if u.isPage() && u.more != "" {
		path += "?" + u.more
	}
	return path
}

func (u use) as(c *webtest.Client) webtest.Reply {
	if u.isPage() {
		return c.Get(u.path())
	}
	return c.Post(u.path(), strings.FieldsFunc(u.more+"&reason=Because.", func(r rune) bool { return r == '&' || r == '=' })...)
}

func (w *world) uses() []use {
	self, skill, treasury := w.self, w.self.skill.ID, string(accounts.Treasury)
	topUp := must(w.Sales.Receipts(w.t.Context(), self.Address, "", 1))(w.t)[0].ID
	return []use{
		{pattern: "GET /{$}", audience: everyone},
		{pattern: "GET /sites", audience: everyone, shows: self.skill.Site},
		{pattern: "GET /skills", audience: everyone, shows: "Find stock"},
		{pattern: "GET /skills/{id}", audience: everyone, wildcard: skill, shows: "wayfare install"},
		{pattern: "GET /repairs", audience: everyone},
		{pattern: "GET /sign-in", audience: everyone},
		{pattern: "GET /sign-in/link", audience: everyone, more: "token=used", status: http.StatusNotFound},
		{pattern: "GET /search", audience: wallets},
		{pattern: "GET /wanted", audience: wallets, shows: "wanted.example"},
		{pattern: "GET /account", audience: owner, shows: w.paidSignature()},
		{pattern: "GET /account/receipts", audience: owner, shows: topUp},
		{pattern: "GET /account/receipts.csv", audience: owner, shows: topUp},
		{pattern: "GET /account/skills", audience: owner, shows: "List the lamps"},
		{pattern: "GET /account/keys", audience: owner, shows: "key of books.example"},
		{pattern: "GET /earnings", audience: owner, shows: skill},
		{pattern: "GET /earnings/skills/{id}", audience: owner, wildcard: skill, shows: self.sale},
		{pattern: "GET /earnings/sales/{id}", audience: owner, wildcard: self.sale, shows: "/stock"},
		{pattern: "GET /earnings/payouts", audience: owner, shows: w.paidSignature()},
		{pattern: "GET /submissions", audience: owner, shows: self.pending},
		{pattern: "GET /skills/{id}/versions", audience: wallets, wildcard: skill, shows: "Version 2"},
		{pattern: "GET /bounties", audience: everyone, shows: "Find a bargain"},
		{pattern: "GET /bounties/{id}", audience: everyone, wildcard: w.dispute, shows: "no majority in time"},
		{pattern: "GET /account/bounties", audience: owner, shows: w.dispute},
		{pattern: "GET /admin/disputes", shows: w.dispute},
		{pattern: "GET /admin/disputes/{id}", wildcard: w.dispute, shows: "/stock"},
		{pattern: "GET /claims", audience: owner, shows: self.site},
		{pattern: "GET /claims/site", audience: owner, more: "scope=" + self.site, shows: "Set the fee"},
		{pattern: "GET /admin", shows: "has no owner"},
		{pattern: "GET /admin/ledger", shows: "Held earnings"},
		{pattern: "GET /admin/ledger/{account}", wildcard: treasury, shows: w.payment},
		{pattern: "GET /admin/ledger/{account}/statement.csv", wildcard: treasury, shows: w.payment},
		{pattern: "GET /admin/entries/{key}", wildcard: "deposit:" + w.deposit, shows: "$0.000777"},
		{pattern: "GET /admin/find", more: "q=" + self.Address.String(), shows: "Held earnings"},
		{pattern: "GET /admin/payments", shows: w.payment},
		{pattern: "GET /admin/payments/{id}", wildcard: w.payment, shows: "Entry: install"},
		{pattern: "GET /admin/payouts", shows: self.payout},
		{pattern: "GET /admin/payouts/{id}", wildcard: self.payout, shows: "Entry: payout-request"},
		{pattern: "GET /admin/suspense", shows: w.deposit},
		{pattern: "GET /admin/orders", shows: "Set the day limit"},
		{pattern: "GET /admin/orders/{id}", wildcard: w.order, shows: "wayfare admin approve " + w.order},
		{pattern: "GET /admin/skills", shows: "Find stock"},
		{pattern: "GET /admin/skills/{id}", wildcard: skill, shows: "Give an order"},
		{pattern: "GET /admin/margins"},
		{pattern: "GET /admin/policy", shows: "search_fee"},
		{pattern: "GET /admin/jobs", shows: "the node said"},
		{pattern: "GET /admin/log", shows: "A test asks for it."},

		{pattern: "POST /theme", audience: everyone, more: "theme=dark"},
		{pattern: "POST /sign-in", audience: everyone, more: "message=x&signature=x", status: http.StatusBadRequest},
		{pattern: "POST /sign-in/link", audience: everyone, more: "token=used", status: http.StatusNotFound},
		{pattern: "POST /search", audience: wallets, more: "query=stock&fee=0.001&form-once=1", status: http.StatusOK},
		{pattern: "POST /account/keys", audience: wallets, more: "per_call_cap=1&daily_cap=1&form-once=1", status: http.StatusOK},
		{pattern: "POST /account/keys/{id}/revoke", audience: owner, wildcard: self.key},
		{pattern: "POST /submissions/{id}/withdraw", audience: owner, wildcard: self.pending},
		{pattern: "POST /submissions/{id}/purge", audience: owner, wildcard: self.pending, status: http.StatusOK,
			shows: "change that secret"},
		{pattern: "POST /claims/fee", audience: owner, more: "fee=0.007&scope=" + self.site},
		{pattern: "POST /claims/delisting", audience: owner, more: "delisted=true&scope=" + self.site},
		{pattern: "POST /claims/verify", audience: wallets, more: "scope=unclaimed.example", status: http.StatusOK},
		{pattern: "POST /admin/payments/check"},
		{pattern: "POST /admin/payments/{id}/refund", wildcard: w.payment},
		{pattern: "POST /admin/payouts/freeze"},
		{pattern: "POST /admin/payouts/resume"},
		{pattern: "POST /admin/payouts/{id}/retry", wildcard: self.payout},
		{pattern: "POST /admin/suspense/{signature}/book", wildcard: w.deposit, status: http.StatusNotFound},
		{pattern: "POST /admin/suspense/{signature}/write-off", wildcard: w.deposit, status: http.StatusNotFound},
		{pattern: "POST /admin/orders", more: "action=set-limit&limit=hot&amount=5"},
		{pattern: "POST /admin/suspense/{signature}/assign", wildcard: w.deposit, more: "owner=revenue"},
		{pattern: "POST /admin/skills/{id}", wildcard: skill, more: "action=deprecate"},
		{pattern: "POST /admin/disputes/{id}/replay", wildcard: w.dispute, status: http.StatusOK, shows: "passed"},
		{pattern: "POST /admin/disputes/{id}/slash", wildcard: w.dispute, more: "validator=" + w.judge},
		{pattern: "POST /admin/disputes/{id}/decide", wildcard: w.dispute, more: "outcome=paid"},
		{
			pattern: "POST /admin/skills/{id}/purge", wildcard: skill, more: "versions=1&step=purge",
			status: http.StatusOK, shows: "Version 1 of " + skill + " is purged",
		},
		{pattern: "POST /admin/policy", more: "version=1&search_fee=0.002"},
		{pattern: "POST /admin/jobs/{id}/retry", wildcard: w.job},
		{pattern: "POST /sign-out", audience: wallets},
	}
}

func (w *world) paidSignature() string {
	return must(w.self.Account(w.t.Context()))(w.t).Payouts[1].Transaction
}

func TestEveryPageAndActionAnswersOnlyThoseItIsFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(w.admin.TopUp(t.Context(), 1_000_000))(t)
	guest, self, peer, admin := w.As(nil), w.As(w.self.Buyer), w.As(w.peer.Buyer), w.As(w.admin)
	names := map[*webtest.Client]string{guest: "a guest", self: "the owner", peer: "another wallet", admin: "an admin"}
	var tried []string
	for _, u := range w.uses() {
		tried = append(tried, u.pattern)
		order := map[audience][]*webtest.Client{admins: {guest, peer, self, admin}}[u.audience]
		if order == nil {
			order = []*webtest.Client{guest, peer, admin, self}
		}
		refused := map[audience]int{admins: 3, owner: 3, wallets: 1, everyone: 0}[u.audience]
		before := w.contents()
		for _, c := range order[:refused] {
			reply := u.as(c)
			switch what := u.pattern + " as " + names[c]; {
			case c == guest:
				assert.True(t, strings.HasPrefix(reply.Header.Get("Location"), "/sign-in"), what)
			case u.audience == admins:
				assert.Equal(t, http.StatusForbidden, reply.Status, what)
			case u.isPage():
				assert.Contains(t, []int{http.StatusOK, http.StatusForbidden, http.StatusNotFound}, reply.Status, what)
				assert.NotContains(t, reply.Body, u.shows, what)
			default:
				assert.Less(t, reply.Status, http.StatusInternalServerError, what)
			}
		}
		assert.Equal(t, before, w.contents(), "%s changed something for somebody whom it is not for", u.pattern)

		want := u.status
		if want == 0 {
			want = map[bool]int{true: http.StatusOK, false: http.StatusSeeOther}[u.isPage()]
		}
		for _, c := range order[refused:] {
			reply := u.as(c)
			assert.Equal(t, want, reply.Status, "%s as %s: %s", u.pattern, names[c], reply.Main())
			assert.Contains(t, reply.Body, u.shows, "%s as %s", u.pattern, names[c])
			assert.Zero(t, reply.Find("main img").Length(), "%s made a seller's text into markup", u.pattern)
		}
		if changed := before != w.contents(); u.isPage() {
			assert.False(t, changed, "%s changed something", u.pattern)
		} else if u.audience <= owner && u.status == 0 {
			assert.True(t, changed, "%s did nothing", u.pattern)
		}
	}
	require.ElementsMatch(t, web.Patterns(), tried)
	w.RequireReconciled()
}

func TestNoPageShowsWhatAnInstallOrASearchSells(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stranger := w.As(w.Buyer(0))
	for _, u := range w.uses() {
		if u.isPage() {
			body := u.as(stranger).Body
			assert.False(t, strings.Contains(body, "/stock") || strings.Contains(body, "private wish"), u.pattern)
		}
	}
	require.Contains(t, w.As(w.peer.Buyer).Get("/skills/"+w.self.skill.ID+"/versions").Main(), "sort", "a buyer sees what changed")
}

func TestABadCursorOrNameIsRefusedAndNeverAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	admin := w.As(w.admin)
	for _, u := range w.uses() {
		for _, junk := range []string{"%27%3B--", "-1", "99999999999999999999", "%00", strings.Repeat("x", 5000)} {
			bad := u
			bad.more = "after=" + junk + "&" + u.more
			worse := use{pattern: u.pattern, wildcard: junk,
				more: strings.ReplaceAll("state=J&site=J&scope=J&q=J&batch=J&version=J&action=J&fee=J", "J", junk)}
			for _, try := range []use{bad, worse} {
				if u.pattern != "POST /sign-out" {
					assert.Less(t, try.as(admin).Status, http.StatusInternalServerError, "%.200s", try.path())
				}
			}
		}
	}
}
