package server_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/trust"
)

func (c *listedShop) moderate(action trust.Action) error {
	return c.Trust.Moderate(c.t.Context(), trust.Order{Action: action, Skill: c.id, Reason: "The owner asked.", Actor: "ops"})
}

func TestARefundThatIsOwedSurvivesACrashAPassAndTheEndOfTheHold(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t), t.Context()
	buyer, paid := c.sell()
	c.field.Store("heading")
	c.sweeps(4)
	// The replica stops after it has disabled the skill, and before it has paid the refunds.
	c.Wait(6 * time.Hour)
	require.NoError(t, c.Trust.Sweep(ctx))
	c.field.Store("caption")
	c.Wait(8 * 24 * time.Hour)
	require.NoError(t, c.Trust.Sweep(ctx))
	require.Equal(t, api.SkillActive, c.listing().Health.State)
	require.NoError(t, c.Sales.ReleaseEarnings(ctx))
	require.Zero(t, c.InBook(accounts.Earnings.Of(c.publisher.Address)))

	require.NoError(t, sales.Refund(ctx, c.DB))
	require.Equal(t, paid, c.balance(buyer))
	c.RequireReconciled()
}

func TestATakeDownRefundsEveryHeldSaleAndNoReleasedOne(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	old, _ := c.sell()
	c.Wait(7 * 24 * time.Hour)
	require.NoError(t, c.Sales.ReleaseEarnings(t.Context()))
	recent, paid := c.sell()
	c.sweeps(1)
	require.NoError(t, c.moderate(trust.Disable))
	require.Zero(t, c.balance(recent), "the skill passed after this sale")

	require.NoError(t, c.moderate(trust.TakeDown))
	require.Equal(t, paid, c.balance(recent))
	require.Zero(t, c.balance(old))
	_, err := old.Feedback(t.Context(), c.id, itFailed)
	requireProblem(t, err, http.StatusConflict)
	c.RequireReconciled()
}

func TestTheOperatorCannotTakeRevenueThatARefundMayNeed(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t), t.Context()
	operator := c.Buyer(1).Address
	c.sell()
	c.Wait(7 * 24 * time.Hour)
	require.NoError(t, c.Sales.ReleaseEarnings(ctx))
	earned := c.InBook(accounts.InstallRevenue)
	c.sell()
	_, err := c.Payouts.TakeRevenue(ctx, "too-much", operator, earned+1, testmarket.Operator)
	require.ErrorContains(t, err, "waits for the holds")
	c.Order(&orders.TakeRevenue{Network: c.Chain.ID(), Name: "all", Amount: earned, To: operator})
	require.NoError(t, c.moderate(trust.TakeDown))
	require.Equal(t, earned, c.InBook(accounts.InstallRevenue))
	c.RequireReconciled()
}

func TestWithdrawingAFailingSkillIsNoWayAroundTheRefund(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	buyer, paid := c.sell()
	c.site.Close()
	c.sweeps(1)
	_, err := c.Submissions.Withdraw(t.Context(), c.publisher.Address, c.submission)
	require.NoError(t, err)
	require.NoError(t, sales.Refund(t.Context(), c.DB))
	require.Equal(t, paid, c.balance(buyer))
}

func TestAWithdrawnSkillCanBeTakenDownWithItsRefundsAndIsNotSoldOnceRestored(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	buyer, paid := c.sell()
	_, err := c.Submissions.Withdraw(t.Context(), c.publisher.Address, c.submission)
	require.NoError(t, err)
	require.NoError(t, sales.Refund(t.Context(), c.DB))
	require.Zero(t, c.balance(buyer), "the skill worked")
	require.ErrorContains(t, c.moderate(trust.Disable), "can only be taken down")

	require.NoError(t, c.moderate(trust.TakeDown))
	require.Equal(t, paid, c.balance(buyer))
	require.Contains(t, c.Publish(c.publisher, c.skill("caption"), ropeProbe).Reason, "operator has removed")
	require.NoError(t, c.moderate(trust.Restore))
	require.Equal(t, api.SkillWithdrawn, c.sweeps(1).State)
	require.Equal(t, api.SubmissionListed, c.Publish(c.publisher, c.skill("caption"), ropeProbe).State)
	c.RequireReconciled()
}

func TestEachSaleEndsOnceThoughSalesReleasesAndRefundsRace(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t), t.Context()
	const funds = 10 * usdc.Cent
	buyers := make([]*testmarket.Buyer, 16)
	var race errgroup.Group
	for i := range buyers {
		buyers[i] = c.customer(funds)
		race.Go(func() error {
			_, err := buyers[i].TopUp(ctx, funds)
			if err == nil && i%2 == 0 {
				_, _, err = buyers[i].Install(ctx, c.id, funds)
			}
			return err
		})
	}
	require.NoError(t, race.Wait())
	c.Wait(7 * 24 * time.Hour)

	sold := make(chan struct{}, len(buyers))
	for i := 1; i < len(buyers); i += 2 {
		race.Go(func() error {
			_, _, err := buyers[i].Install(ctx, c.id, funds)
			sold <- struct{}{}
			if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status == http.StatusConflict {
				return nil
			}
			return err
		})
	}
	<-sold
	for range 2 {
		race.Go(func() error { return c.moderate(trust.Disable) })
		race.Go(func() error { return c.Sales.ReleaseEarnings(ctx) })
		race.Go(func() error { return sales.Refund(ctx, c.DB) })
	}
	require.NoError(t, race.Wait())
	require.NoError(t, sales.Refund(ctx, c.DB))

	for i, buyer := range buyers {
		var kept usdc.Amount
		require.NoError(t, c.DB.QueryRow(ctx,
			`SELECT coalesce(sum(price), 0) FROM sales WHERE buyer = $1 AND state = 'released'`,
			buyer.Address.String()).Scan(&kept))
		require.Equal(t, funds-kept, c.balance(buyer))
		require.True(t, i%2 == 0 || kept == 0, "a sale within its hold was released")
	}
	require.Zero(t, c.InBook(accounts.Held.Of(c.publisher.Address)))
	c.RequireReconciled()
}
