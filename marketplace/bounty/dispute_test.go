package bounty_test

import (
	"crypto/ed25519"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const wage = rejectionFee / 3

func TestALyingRequesterPaysTheWorkerAndTheValidators(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	validators := w.stakeValidators()
	id := w.rejected()
	require.ErrorContains(t, errorOf(w.requester.RejectBounty(ctx, id, rejectionFee)), "this bounty is disputed")
	w.RequireReconciled()
	for _, validator := range validators {
		require.Empty(t, w.history(id).Verdicts, "no validator can copy another")
		c := must(validator.AsValidator().Validator(ctx))(t).Cases[0]
		require.NotContains(t, w.history(id).Examples, c.Inputs)
		require.Contains(t, stock, c.Inputs["word"])
		require.NoError(t, w.attest(validator, id, true))
		require.NoError(t, w.attest(validator, id, true))
	}
	w.requireClosed(id, api.BountyPaid, 0, fee)
	require.Equal(t, 5*usdc.Dollar-fee-rejectionFee, w.OnChain(w.requester.Address))
	require.Equal(t, rejectionFee-3*wage, w.InBook(accounts.Reserve))
	for _, verdict := range w.history(id).Verdicts {
		validator, err := chain.ParseAddress(verdict.Validator)
		require.NoError(t, err)
		signature, err := chain.Solana.ParseSignature(verdict.Signature)
		require.NoError(t, err)
		require.Equal(t, wage, w.InBook(accounts.Earnings.Of(validator)))
		require.True(t, ed25519.Verify(validator.Bytes(), []byte(verdict.Message), signature))
	}
}

func TestARequesterWhoPlantsADummyWithNoAnswerGetsNoSkillToReject(t *testing.T) {
	w := newWorld(t)
	must(w.requester.TopUp(t.Context(), 4*usdc.Dollar))(t)
	request := w.request()
	request.Dummies[0]["word"] = "unobtainable"
	// The market picks the hidden inputs at random, so post until the planted one is the input that validators replay.
	for planted := false; !planted; {
		id := w.PostBounty(w.requester, request).ID
		require.NoError(t, w.DB.QueryRow(t.Context(),
			`SELECT hidden -> 1 ->> 'word' = 'unobtainable' FROM bounties WHERE id = $1`, id).Scan(&planted))
		if planted {
			require.Equal(t, api.LeaseFailed, w.Deliver(w.worker, id, w.skill).State)
		}
		require.ErrorContains(t, errorOf(w.requester.Delivered(t.Context(), id)), "no delivery")
		must(w.requester.CancelBounty(t.Context(), id))(t)
	}
}

func TestALyingValidatorIsOutvotedAndSlashed(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	validators := w.stakeValidators()
	liar, id := validators[0], w.rejected()
	require.NoError(t, w.attest(liar, id, false))
	require.ErrorContains(t, w.attest(liar, id, true), "signed the other verdict")
	must(liar.AsValidator().Unstake(ctx))(t)
	require.ErrorContains(t, errorOf(w.Bounties.Admins.Slash(ctx, id, liar.Address, testmarket.Operator)),
		"before the validators' turn is over")
	require.NoError(t, w.attest(validators[1], id, true))
	require.NoError(t, w.attest(validators[2], id, true))
	w.requireClosed(id, api.BountyPaid, 0, fee)

	w.elapse(6 * day)
	require.ErrorContains(t, errorOf(w.Bounties.Admins.Slash(ctx, id, w.Validator(usdc.Dollar).Address,
		testmarket.Operator)), "gave no verdict")
	must(w.Bounties.Admins.Slash(ctx, id, liar.Address, testmarket.Operator))(t)
	require.ErrorContains(t, errorOf(w.Bounties.Admins.Slash(ctx, id, liar.Address, testmarket.Operator)),
		"slashed for it already")
	w.elapse(2 * day)
	require.Equal(t, usdc.Dollar+rejectionFee-3*wage, w.InBook(accounts.Reserve))
	require.Zero(t, w.InBook(accounts.Balance.Of(liar.Address)))
	require.Equal(t, "slash "+liar.Address.String(),
		must(w.AdminLog.List(ctx, adminlog.Query{Subject: id, Limit: 1}))(t)[0].Action)
	w.RequireReconciled()
}

func TestAMajorityRefundsASkillThatFailsThoughOneValidatorIsSilent(t *testing.T) {
	w := newWorld(t)
	validators := w.stakeValidators()
	id := w.rejected()
	require.NoError(t, w.attest(validators[0], id, false))
	require.NoError(t, w.attest(validators[1], id, false))
	w.elapse(6 * time.Hour)
	require.ErrorContains(t, w.attest(validators[2], id, true), "time for verdicts is over")
	w.requireClosed(id, api.BountyRefunded, fee, 0)
	require.Zero(t, w.InBook(accounts.Earnings.Of(validators[2].Address)))
	require.Equal(t, rejectionFee-2*wage, w.InBook(accounts.Reserve))
	require.Empty(t, must(w.worker.Submissions(t.Context(), ""))(t).Submissions)
}

func TestSilentValidatorsLeaveItToAnAdminAndKeepTheirStakesAtRisk(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	validators := w.stakeValidators()
	id, leaver := w.rejected(), validators[0]
	require.NoError(t, w.attest(leaver, id, true))
	must(leaver.AsValidator().Unstake(ctx))(t)
	require.ErrorContains(t, errorOf(w.Bounties.Admins.Decide(ctx, id, api.BountyPaid, testmarket.Operator)),
		"this bounty is disputed")
	w.elapse(30 * day)
	require.Equal(t, 1, must(w.Operations.Standing(ctx))(t).Referrals.Count)

	must(w.Bounties.Admins.Decide(ctx, id, api.BountyPaid, testmarket.Operator))(t)
	require.ErrorContains(t, errorOf(w.Bounties.Admins.Decide(ctx, id, api.BountyRefunded, testmarket.Operator)),
		"this bounty is paid")
	w.elapse(7*day - time.Minute)
	require.Equal(t, usdc.Dollar, must(leaver.AsValidator().Validator(ctx))(t).Stake)
	w.elapse(time.Minute)
	require.Equal(t, usdc.Dollar, w.InBook(accounts.Balance.Of(leaver.Address)))
	require.ErrorContains(t, errorOf(leaver.AsValidator().Unstake(ctx)), "no stake")
	w.requireClosed(id, api.BountyPaid, 0, fee)
}

func TestNoPartyJudgesAndWithTooFewValidatorsAnAdminDoesOnTheRecord(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.worker = w.Validator(usdc.Dollar)
	must(w.requester.AsValidator().Stake(ctx, usdc.Dollar))(t)
	must(w.stakeValidators()[0].AsValidator().Unstake(ctx))(t)
	id := w.rejected()
	require.Equal(t, api.BountyReferred, w.history(id).State)
	require.ErrorContains(t, w.attest(w.worker, id, true), "not drawn")
	for _, party := range []*testmarket.Buyer{w.requester, w.worker} {
		by := adminlog.By{Actor: party.Address.String(), Reason: "It suits me."}
		require.ErrorContains(t, errorOf(w.Bounties.Admins.Decide(ctx, id, api.BountyRefunded, by)), "cannot judge its own")
	}
	require.ErrorContains(t, errorOf(w.Bounties.Admins.Decide(ctx, id, api.BountyRefunded, adminlog.By{Actor: "operator"})),
		"give a reason")
	must(w.Bounties.Admins.Decide(ctx, id, api.BountyRefunded, testmarket.Operator))(t)
	w.requireClosed(id, api.BountyRefunded, fee, 0)
	events := w.history(id).Events
	require.Contains(t, events[len(events)-1].Note, testmarket.Operator.Reason)
	require.Len(t, must(w.AdminLog.List(ctx, adminlog.Query{Subject: id, Limit: 9}))(t), 1)
}

func TestAValidatorJudgesNoFeeAboveItsStakeAndSignsItsOwnVerdict(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	small, large := w.stakeValidators(), []*testmarket.Buyer{w.Validator(2 * usdc.Dollar), w.Validator(2 * usdc.Dollar),
		w.Validator(2 * usdc.Dollar)}
	request := w.request()
	request.Fee = 2 * usdc.Dollar
	id := w.PostBounty(w.requester, request).ID
	w.Deliver(w.worker, id, w.skill)
	must(w.requester.RejectBounty(ctx, id, usdc.Dollar))(t)
	for _, validator := range slices.Concat(small, large) {
		require.Equal(t, slices.Contains(large, validator), len(must(validator.AsValidator().Validator(ctx))(t).Cases) == 1)
	}
	forged := large[0].Attestation(id, w.skill, true)
	require.ErrorContains(t, errorOf(large[1].AsValidator().Attest(ctx, id, forged)), "must be this wallet's")
	forged.Works = false
	require.ErrorContains(t, errorOf(large[0].AsValidator().Attest(ctx, id, forged)), "must be this wallet's")
}

func TestRejectionsThatRaceEachOtherAndAnAcceptanceLoseNoMoney(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := w.delivered()
	path := "/v1/bounties/" + id + "/rejection"
	payments := []http.Header{w.Payment(w.requester, w.Terms(path, "")), w.Payment(w.requester, w.Terms(path, "")),
		w.Payment(w.requester, w.Terms(path, ""))}
	stranger := w.Buyer(usdc.Dollar)
	require.Equal(t, http.StatusForbidden, w.Post(path, "", w.Payment(stranger, w.Terms(path, ""))).Status)
	require.Equal(t, rejectionFee, w.InBook(accounts.Balance.Of(stranger.Address)))
	var racing sync.WaitGroup
	for _, payment := range payments[:2] {
		racing.Go(func() { assert.Less(t, w.Post(path, "", payment).Status, http.StatusInternalServerError) })
	}
	racing.Wait()
	must(w.requester.AcceptBounty(ctx, id))(t)
	require.Equal(t, http.StatusConflict, w.Post(path, "", payments[2]).Status)
	w.requireClosed(id, api.BountyPaid, 2*rejectionFee, fee)
}
