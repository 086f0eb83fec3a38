package bounty_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

func TestAnAcceptedDeliveryPaysOnceAndIsListedAsTheWorkers(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id, stranger := w.delivered(), w.Buyer(0)
	require.Equal(t, fee, w.InBook(accounts.Escrow.Of(w.requester.Address)))
	w.RequireReconciled()
	for _, other := range []*testmarket.Buyer{stranger, w.worker} {
		require.ErrorContains(t, errorOf(other.Delivered(ctx, id)), "only the wallet that posted")
		require.ErrorContains(t, errorOf(other.AcceptBounty(ctx, id)), "only the wallet that posted")
		require.ErrorContains(t, errorOf(other.CancelBounty(ctx, id)), "only the wallet that posted")
	}
	require.ErrorContains(t, errorOf(w.requester.CancelBounty(ctx, id)), "no delivery can be cancelled")
	require.Equal(t, w.skill.Digest(), must(w.requester.Delivered(ctx, id))(t).Digest)

	// The requester gets the skill before it is listed, and must not be able to publish it as its own.
	stolen := w.Publish(w.requester, w.skill, map[string]string{"word": "anchor"})
	require.Contains(t, stolen.Reason, "delivered this route for a bounty")

	must(w.requester.AcceptBounty(ctx, id))(t)
	must(w.requester.AcceptBounty(ctx, id))(t)
	w.elapse(0)
	require.Equal(t, api.SubmissionRejected, w.Publish(w.requester, w.skill, map[string]string{"word": "barrel"}).State)
	submitted := must(w.worker.Submissions(ctx, ""))(t).Submissions
	require.Len(t, submitted, 1)
	listed := w.Review(w.worker, submitted[0])
	require.Equal(t, w.skill.ID, w.history(id).Skill)
	require.Equal(t, w.worker.Address.String(), must(w.worker.Versions(ctx, listed.Skill, ""))(t).Versions[0].Contributor)
	w.requireClosed(id, api.BountyPaid, 0, fee)

	must(w.requester.Source(ctx, listed.Skill))(t)
	_, receipt, err := w.requester.Install(ctx, listed.Skill, listed.Listing.Price)
	require.NoError(t, err)
	require.Equal(t, wallet.Credited, receipt.State, "it has paid for the skill already")
	require.ErrorContains(t, errorOf(stranger.Source(ctx, listed.Skill)), "has not bought")
}

func TestABountyForAListedSkillDoesNotBuyIt(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	require.Equal(t, api.SubmissionListed, w.Publish(w.Buyer(0), w.skill, map[string]string{"word": "anchor"}).State)
	must(w.requester.AcceptBounty(ctx, w.delivered()))(t)
	w.elapse(0)
	w.Review(w.worker, must(w.worker.Submissions(ctx, ""))(t).Submissions[0])
	require.ErrorContains(t, errorOf(w.requester.Source(ctx, w.skill.ID)), "has not bought")
}

func TestNoAnswerShowsAHiddenInputOrTheRequester(t *testing.T) {
	w := newWorld(t)
	id, seen := w.delivered(), map[string]bool{}
	history := w.history(id)
	public := string(must(json.Marshal([]any{history, must(w.worker.Lease(t.Context(), id))(t),
		must(w.worker.Bounties(t.Context(), api.BountyQuery{}))(t)}))(t))
	require.Len(t, slices.DeleteFunc(slices.Clone(stock[:5]), func(word string) bool {
		return strings.Contains(public, word)
	}), 2)
	require.Len(t, slices.DeleteFunc(w.request().Expected, func(text string) bool { return strings.Contains(public, text) }), 2)
	require.NotContains(t, public, w.requester.Address.String())

	must(w.requester.TopUp(t.Context(), 4*usdc.Dollar))(t)
	for range 30 {
		for _, example := range w.post().Examples {
			seen[example["word"]] = true
		}
	}
	require.Len(t, seen, 5, "the hidden ones are chosen at random")
}

func TestSilencePaysADeliveryThatMetTheExpectedAnswers(t *testing.T) {
	w := newWorld(t)
	id := w.delivered()
	w.elapse(day - time.Minute)
	require.Equal(t, api.BountyDelivered, w.history(id).State)
	w.Wait(2 * time.Minute)
	require.ErrorContains(t, errorOf(w.requester.RejectBounty(t.Context(), id, rejectionFee)),
		"time to reject this delivery is over", "also before the job has run")
	w.elapse(0)
	w.requireClosed(id, api.BountyPaid, 0, fee)
}

func TestTheFeeComesBackOnCancellingAndAtTheDeadline(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := w.post().ID
	must(w.requester.CancelBounty(ctx, id))(t)
	must(w.requester.CancelBounty(ctx, id))(t)
	w.requireClosed(id, api.BountyRefunded, fee, 0)

	id = w.post().ID
	require.Zero(t, w.InBook(accounts.Balance.Of(w.requester.Address)), "this one was paid from the balance")
	w.Wait(day)
	require.ErrorContains(t, errorOf(w.worker.TakeLease(ctx, id)), "this bounty is refunded")
	w.elapse(0)
	w.requireClosed(id, api.BountyRefunded, fee, 0)
}

func TestCancellingDoesNotRobAWorkerThatHasTheLease(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := w.post().ID
	must(w.worker.TakeLease(ctx, id))(t)
	require.Equal(t, api.BountyLeased, must(w.requester.CancelBounty(ctx, id))(t).State)
	require.Equal(t, api.LeasePassed, w.Deliver(w.worker, id, w.skill).State)
	w.elapse(day)
	w.requireClosed(id, api.BountyPaid, 0, fee)

	id = w.post().ID
	must(w.worker.TakeLease(ctx, id))(t)
	must(w.requester.CancelBounty(ctx, id))(t)
	must(w.worker.ReleaseLease(ctx, id))(t)
	w.requireClosed(id, api.BountyRefunded, fee, fee)
}

func TestABadBountyIsRefusedBeforeItIsPaidFor(t *testing.T) {
	w := newWorld(t)
	for want, spoil := range map[string]func(*api.BountyRequest){
		"5 to 20 dummy inputs":   func(r *api.BountyRequest) { r.Dummies = r.Dummies[:4] },
		"are the same":           func(r *api.BountyRequest) { r.Dummies[4]["word"] = " Anchor" },
		"names other inputs":     func(r *api.BountyRequest) { r.Dummies[2]["more"] = "x" },
		"must be a line":         func(r *api.BountyRequest) { r.Dummies[2]["word"] = "a\x01b" },
		"for each of the 5":      func(r *api.BountyRequest) { r.Expected = r.Expected[:4] },
		"a word or a number":     func(r *api.BountyRequest) { r.Expected[1] = "$" },
		"repeats its dummy":      func(r *api.BountyRequest) { r.Expected[1] = "Barrel!" },
		"are all the same":       func(r *api.BountyRequest) { r.Expected = slices.Repeat([]string{"price"}, 5) },
		"with expected text 2":   func(r *api.BountyRequest) { r.Expected[1] = "4111 1111 1111 1111" },
		"fee is from $0.01":      func(r *api.BountyRequest) { r.Fee = 5 },
		"up to 30 days":          func(r *api.BountyRequest) { r.OpenSeconds = 1 << 62 },
		"a URL and an intent":    func(r *api.BountyRequest) { r.Intent = " " },
		"must start with http":   func(r *api.BountyRequest) { r.URL = "file:///tmp/a" },
		"no login and no input":  func(r *api.BountyRequest) { r.URL = "http://{word}.localhost/" },
		"do not give":            func(r *api.BountyRequest) { r.URL += "{other}" },
		"write the URL's start":  func(r *api.BountyRequest) { r.URL = "https://shop.example./" },
		"only for a read":        func(r *api.BountyRequest) { r.URL += "?action=delete" },
		"not be safe to publish": func(r *api.BountyRequest) { r.Dummies[3]["word"] = "4111 1111 1111 1111" },
	} {
		request := w.request()
		spoil(&request)
		_, _, err := w.requester.PostBounty(t.Context(), request)
		require.ErrorContains(t, err, want)
	}
	require.Equal(t, 5*usdc.Dollar, w.OnChain(w.requester.Address))
}

func TestABountyIsNoWayAroundASite(t *testing.T) {
	for want, block := range map[string]func(*world){
		"robots.txt forbids": func(w *world) { w.answer("/robots.txt", http.StatusOK, "User-agent: *\nDisallow: /") },
		"asks for a login":   func(w *world) { w.answer("/", http.StatusUnauthorized, "") },
		"turns agents away":  func(w *world) { w.answer("/", http.StatusForbidden, "") },
		"has delisted it": func(w *world) {
			owner := w.Buyer(0)
			w.answer(api.ProofPath, http.StatusOK, w.ProofLine(owner))
			w.ClaimSite(owner, w.site.URL, 0)
			must(owner.AsSiteOwner().SetDelisted(w.t.Context(), w.site.URL, true))(w.t)
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			must(w.requester.TopUp(t.Context(), 2*fee))(t)
			earlier := w.post().ID
			block(w)
			w.Wait(2 * time.Hour)
			_, _, err := w.requester.PostBounty(t.Context(), w.request())
			require.ErrorContains(t, err, want)
			if strings.Contains(want, "robots") || strings.Contains(want, "delisted") {
				require.ErrorContains(t, errorOf(w.worker.TakeLease(t.Context(), earlier)), want)
			}
			w.elapse(day)
			w.requireClosed(earlier, api.BountyRefunded, 2*fee, 0)
		})
	}
}

func TestAnAPIKeyCannotBeTurnedIntoCash(t *testing.T) {
	w := newWorld(t)
	id := w.delivered()
	must(w.requester.TopUp(t.Context(), 2*usdc.Dollar))(t)
	key := must(w.requester.CreateKey(t.Context(), api.KeyRequest{Name: "stolen", PerCallCap: usdc.Dollar,
		DailyCap: usdc.Dollar}))(t)
	for path, body := range map[string]string{
		"/v1/bounties": string(must(json.Marshal(w.request()))(t)), "/v1/bounties/" + id + "/rejection": "",
		"/v1/validator/stake": `{"amount":1000000}`,
	} {
		require.Equal(t, http.StatusForbidden,
			w.Post(path, body, http.Header{"Authorization": {"Bearer " + key.Secret}}).Status, path)
	}
}
