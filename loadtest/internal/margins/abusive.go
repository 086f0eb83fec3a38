package margins

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// roundTrips moves a dollar in and out again, and buys nothing.
func (p *play) roundTrips(ctx context.Context) error {
	u, err := p.newUser(ctx, 2*usdc.Dollar)
	if err != nil {
		return err
	}
	for range 2 {
		if _, err := u.TopUp(ctx, usdc.Dollar); err != nil {
			return err
		}
		if err := u.withdrawAll(ctx); err != nil {
			return err
		}
		if err := u.awaitPaid(ctx); err != nil {
			return err
		}
	}
	return nil
}

// unlessRefused drops the market's refusal, which is one way of not losing money.
func unlessRefused(err error) error {
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status < http.StatusInternalServerError {
		return nil
	}
	return err
}

// topUpLeast tops up amounts of about the network's fee.
func (p *play) topUpLeast(ctx context.Context) error {
	u, err := p.newUser(ctx, usdc.Dollar)
	for amount := usdc.Cent; err == nil && amount <= repeats*usdc.Cent; amount += usdc.Cent {
		_, err = u.TopUp(ctx, amount)
		err = unlessRefused(err)
	}
	return err
}

// payForRefusals pays by transfer for a request that is refused only once it is paid, so that its price is credited.
func (p *play) payForRefusals(ctx context.Context) error {
	owes, err := p.claimSite(ctx)
	if err != nil {
		return err
	}
	// A site fee must be paid by the wallet that it names.
	owes.Payer = owes.Payee
	for range repeats {
		owes.Run = rand.Text()
		u, noUser := p.newUser(ctx, usdc.Dollar)
		body, noBody := json.Marshal(owes)
		if err := errors.Join(noUser, noBody); err != nil {
			return err
		}
		response, err := u.Wallet.Do(ctx, wallet.Request{
			Method: http.MethodPost, URL: p.URL + "/v1/site-fees", Body: body, Header: http.Header{"Content-Type": {"application/json"}},
		})
		if err != nil {
			return err
		}
		if response.Receipt.State != wallet.Credited {
			return fmt.Errorf("a payment for a refused request is %s, and not credited", response.Receipt.State)
		}
	}
	return nil
}

// offerCostlyPriority has the market's fee payer buy the best place in a block that it will.
func (p *play) offerCostlyPriority(ctx context.Context) error {
	for _, offer := range []struct {
		computeUnits uint32
		priorityFee  uint64
	}{{1_400_000, 5_000_000}, {100_000, 50_000}, {40_000, 50_000}, {20_000, 50_000}, {20_000, 10_000}, {20_000, 1}} {
		u, err := p.newUser(ctx, usdc.Dollar)
		if err != nil {
			return err
		}
		u.computeUnits, u.priorityFee = offer.computeUnits, offer.priorityFee
		if _, err := u.TopUp(ctx, usdc.Dollar); unlessRefused(err) != nil {
			return err
		}
	}
	return nil
}

// farmRent closes a token account and keeps its rent, and has each payout open the account again.
func (p *play) farmRent(ctx context.Context) error {
	const funds = 5 * usdc.Dollar
	u, err := p.newCustomer(ctx, 2*funds)
	if err != nil {
		return err
	}
	accomplice, err := p.newUser(ctx, 0)
	if err != nil {
		return err
	}
	for _, amount := range []usdc.Amount{funds, funds - usdc.Dollar} {
		holding, err := p.rpc.Holding(ctx, u.key.Address())
		if err != nil {
			return err
		}
		id, err := u.send(ctx, u.transfer(accomplice.publicKey(), holding.Amount), u.closing())
		if err != nil {
			return err
		}
		if landed, err := p.awaitLanding(ctx, id); err != nil || landed.Failed {
			return errors.Join(errors.New("the token account was not closed"), err)
		}
		if _, err := u.Withdraw(ctx, amount); err != nil {
			return err
		}
		if err := u.awaitPaid(ctx); err != nil {
			return err
		}
	}
	return nil
}

// untilStopped repeats an attack, each time with new wallets, until the market stops it or the loss is past the bound.
func (p *play) untilStopped(ctx context.Context, attack func(context.Context) (worked bool, _ error)) error {
	// A round may miss because of timing, so only several in a row show that the market has stopped it.
	const missesToStop = 2
	everWorked := false
	for misses := 0; misses < missesToStop; {
		worked, err := attack(ctx)
		if err != nil {
			return err
		}
		if misses++; worked {
			misses, everWorked = 0, true
		}
		if so, err := p.outcome(ctx); err != nil || so.cost-so.revenue > p.bound() {
			return err
		}
	}
	if !everWorked {
		return errors.New("no transaction failed, so the flow shows nothing")
	}
	return nil
}

// failPayments has wallets move their money away just before their payments land. The chain is held meanwhile, which
// gives them the perfect timing that a real attacker has only sometimes.
func (p *play) failPayments(ctx context.Context) error {
	const wallets, amount = 4, 10 * usdc.Cent
	accomplice, err := p.newUser(ctx, 0)
	if err != nil {
		return err
	}
	return p.untilStopped(ctx, func(ctx context.Context) (bool, error) {
		payers := make([]*user, wallets)
		for i := range payers {
			if payers[i], err = p.newUser(ctx, amount); err != nil {
				return false, err
			}
		}
		before, err := p.balances(ctx)
		if err := errors.Join(err, p.Chain.Hold(ctx)); err != nil {
			return false, err
		}
		var paying sync.WaitGroup
		var answered atomic.Int64
		for _, u := range payers {
			if _, err := u.send(ctx, u.transfer(accomplice.publicKey(), amount)); err != nil {
				return false, err
			}
			paying.Go(func() {
				// It fails on the chain, or is refused.
				_, _ = u.TopUp(ctx, amount)
				answered.Add(1)
			})
		}
		// The market's table is read only to time the release. Near the bound, it makes payments wait for earlier ones.
		err = await(ctx, "a payment to be sent, or all to be refused", func() (claimed bool, _ error) {
			err := p.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM payments WHERE state = 'claimed')`).Scan(&claimed)
			return claimed || answered.Load() == wallets, err
		})
		if err := errors.Join(err, pause.For(ctx, 3*poll), p.Chain.Release(ctx)); err != nil {
			return false, err
		}
		paying.Wait()
		after, err := p.balances(ctx)
		return after.lamports < before.lamports, err
	})
}

// failPayouts has a payee close its token account just before its payout lands. The payout is too small to open the
// account again, so it goes back to the payee's balance and no charge is kept.
func (p *play) failPayouts(ctx context.Context) error {
	const amount = 5 * usdc.Cent
	return p.untilStopped(ctx, func(ctx context.Context) (bool, error) {
		u, err := p.newCustomer(ctx, 2*amount)
		if err != nil {
			return false, err
		}
		if _, err := u.Withdraw(ctx, amount); err != nil {
			return false, unlessRefused(err)
		}
		if err := p.Chain.Hold(ctx); err != nil {
			return false, err
		}
		if _, err := u.send(ctx, u.closing()); err != nil {
			return false, err
		}
		first, err := u.awaitPayout(ctx, func(p api.Payout) bool { return p.State != api.PayoutDue || heldBack(p) })
		if err := errors.Join(err, p.Chain.Release(ctx)); err != nil || first.State != api.PayoutSending {
			return false, err
		}
		last, err := u.awaitPayout(ctx, func(p api.Payout) bool { return ended(p) || heldBack(p) })
		return last.Transaction != first.Transaction, err
	})
}

// heldBack reports whether a payout waits for the daily bound.
func heldBack(p api.Payout) bool {
	return p.State == api.PayoutDue && strings.Contains(p.Reason, "so it waits")
}
