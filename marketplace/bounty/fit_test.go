package bounty_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// learnTheBlog replaces the world's skill with one for the wrong task: it searches the blog, so it works but returns no
// prices.
func (w *world) learnTheBlog() {
	w.skill.Steps[0].Path = "/blog"
	w.skill.ID = identity.Derive(w.skill)
}

func (w *world) deliveredWithNothingExpected() string {
	request := w.request()
	request.Expected = nil
	id := w.PostBounty(w.requester, request).ID
	require.Equal(w.t, api.FitUnproven, w.Deliver(w.worker, id, w.skill).Bounty.Fit)
	return id
}

func TestADeliveryThatLacksAPublicExpectedAnswerFailsTheCheck(t *testing.T) {
	w := newWorld(t)
	w.learnTheBlog()
	id := w.post().ID
	lease := w.Deliver(w.worker, id, w.skill)
	require.Equal(t, api.LeaseFailed, lease.State)
	require.Contains(t, lease.Reason, "does not hold the expected")
	require.ErrorContains(t, errorOf(w.requester.Delivered(t.Context(), id)), "no delivery")
	w.elapse(2 * day)
	w.requireClosed(id, api.BountyRefunded, fee, 0)
}

func TestSilenceSendsAnUnprovenDeliveryToValidatorsWhoMustLook(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	validators := w.stakeValidators()
	w.learnTheBlog()
	id := w.deliveredWithNothingExpected()
	w.elapse(day)
	require.Equal(t, api.BountyDisputed, w.history(id).State)
	w.RequireReconciled()
	for _, validator := range validators {
		c := must(validator.AsValidator().Validator(ctx))(t).Cases[0]
		require.Equal(t, w.request().Intent, c.Intent)
		require.Contains(t, c.Trials[2].Answer, c.Inputs["word"])
		replayed := validator.Attestation(id, w.skill, true)
		replayed.Looked = false
		require.ErrorContains(t, errorOf(validator.AsValidator().Attest(ctx, id, replayed)),
			"a replay alone cannot pass it: look at it with `wayfare validator judge "+id+"`")
		require.NoError(t, w.attest(validator, id, false))
	}
	w.elapse(day)
	w.requireClosed(id, api.BountyRefunded, fee-3*wage, 0)
	require.Equal(t, wage, w.InBook(accounts.Earnings.Of(validators[0].Address)))
	require.Empty(t, must(w.worker.Submissions(ctx, ""))(t).Submissions, "what did not fit is not listed")
}

func TestWithNoValidatorsAnUnprovenDeliveryWaitsForAnAdminOrItsRequester(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := w.deliveredWithNothingExpected()
	w.elapse(30 * day)
	require.Equal(t, id, must(w.Bounties.Board.Disputes(ctx, api.BountyQuery{State: api.BountyReferred}))(t).Bounties[0].ID)
	require.Len(t, must(w.Bounties.Admins.Dispute(ctx, id))(t).Trials, 3)
	must(w.requester.AcceptBounty(ctx, id))(t)
	w.requireClosed(id, api.BountyPaid, 0, fee)
}

func TestARequesterWhoExpectsTheImpossibleGetsNoSkillUnpaid(t *testing.T) {
	for _, works := range []bool{true, false} {
		t.Run(fmt.Sprint("the validators say ", works), func(t *testing.T) {
			w, ctx := newWorld(t), t.Context()
			validators, id := w.stakeValidators(), w.post().ID
			must(w.DB.Exec(ctx, `UPDATE bounties SET hidden_expected = json_build_array(hidden_expected ->> 0, 'unicorn')`))(t)
			require.Equal(t, api.FitMissed, w.Deliver(w.worker, id, w.skill).Bounty.Fit)
			require.ErrorContains(t, errorOf(w.requester.Delivered(ctx, id)), "only once its worker is paid")
			trials := must(w.requester.Trials(ctx, id))(t).Trials
			require.Equal(t, []bool{true, true, false}, []bool{trials[0].Held, trials[1].Held, trials[2].Held})
			require.ErrorContains(t, errorOf(w.worker.Trials(ctx, id)), "only the wallet that posted")

			w.elapse(day)
			for _, validator := range validators {
				require.Error(t, errorOf(w.requester.Delivered(ctx, id)))
				require.NoError(t, w.attest(validator, id, works))
			}
			_, err := w.requester.Delivered(ctx, id)
			if require.Equal(t, works, err == nil); works {
				w.requireClosed(id, api.BountyPaid, 0, fee-3*wage)
			} else {
				w.requireClosed(id, api.BountyRefunded, fee-3*wage, 0)
			}
		})
	}
}

func TestExpectedTextsThatEveryAnswerHoldsProveNothing(t *testing.T) {
	w := newWorld(t)
	banner := strings.Join(w.request().Expected, " ")
	w.override.Store(new(func(out http.ResponseWriter, r *http.Request) bool {
		word := r.URL.Query().Get("q")
		if !strings.Contains(strings.Join(stock, " "), word) || word == "" {
			return false
		}
		_, _ = fmt.Fprintf(out, `[{"name": "All about the %s", "banner": %q}]`, word, banner)
		return true
	}))
	require.Equal(t, api.FitUnproven, w.history(w.delivered()).Fit)
}

// The test rewrites the rows as the previous release stored them: with no fit, no trials, and no record of whether a
// validator read the answer.
func TestADeliveryFromTheReleaseBeforeIsNotPaidUnseen(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	validators := w.stakeValidators()
	waiting, disputed := w.delivered(), w.rejected()
	require.NoError(t, w.attest(validators[0], disputed, true))
	require.NoError(t, w.attest(validators[1], disputed, true))
	must(w.DB.Exec(ctx, `
		UPDATE bounties SET fit = DEFAULT, trials = DEFAULT, expected = DEFAULT, hidden_expected = DEFAULT;
		UPDATE verdicts SET looked = DEFAULT`))(t)
	require.Equal(t, api.FitUnproven, w.history(waiting).Fit)
	w.elapse(day + time.Minute)
	require.Equal(t, api.BountyDisputed, w.history(waiting).State)
	require.Equal(t, api.BountyReferred, w.history(disputed).State)
	require.Zero(t, w.InBook(accounts.Earnings.Of(w.worker.Address)))
	must(w.Bounties.Admins.Decide(ctx, disputed, api.BountyPaid, testmarket.Operator))(t)
	w.RequireReconciled()
}
