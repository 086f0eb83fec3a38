package purse

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// Bills is the total of the 402 payments that one call has signed. All the call's tries share it, so that a retry does
// not start again with the whole cap.
type Bills struct {
	total usdc.Amount
	// settled are the origins that have charged by 402, and so are not owed their listed fee as well.
	settled []string
}

// A sitePayer pays the 402s of one run.
type sitePayer struct {
	fees   *Fees
	market string
	skill  *skill.Skill
	pages  int
	// listedFee is what a success owes through the market. It is 0 once the site has charged for itself.
	listedFee usdc.Amount
	// payments also counts those that the site refused, since a site can refuse a payment and still send it to the
	// chain.
	payments int
	paid     usdc.Amount
	signed   *Bills
}

// maxPayments leaves each request room for one redirect, or for a second try on a new session.
func (p *sitePayer) maxPayments() int { return 2 * (len(p.skill.Requests()) + max(p.pages, 1) - 1) }

// An unpaidError is a refusal to pay, with the next step for the caller.
type unpaidError replay.Unpaid

func (e *unpaidError) Error() string { return e.Reason }

func (p *sitePayer) Pay(ctx context.Context, bill replay.Bill) *replay.Unpaid {
	origin, err := skill.OriginOf(bill.Request.URL)
	if err != nil || bill.Header.Get(wire.TermsHeader) == "" {
		return &replay.Unpaid{
			Reason: origin + " answered 402 with no x402 terms",
			Next:   advice.Plain("Open the site in a browser: it asks for a payment that Wayfare cannot make."),
		}
	}
	err = p.pay(ctx, origin, bill)
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*unpaidError](err); ok {
		return (*replay.Unpaid)(refusal)
	}
	return &replay.Unpaid{
		Reason: fmt.Sprintf("%s charges for this request: %v", origin, err), Next: feeAdvice(err),
		DoneBefore: errors.Is(err, wallet.ErrAnswerGone) || errors.Is(err, wallet.ErrMayBeDone),
	}
}

func (p *sitePayer) ownerOf(ctx context.Context, origin string) string {
	return p.fees.markets.Terms(ctx, p.market, origin, markets.TermsLifetime).Wallet
}

// owes reports whether the listed fee is still due, and to that wallet.
func (p *sitePayer) owes(ctx context.Context, owner string) bool {
	return p.listedFee > 0 && owner == p.ownerOf(ctx, api.TermsOrigin(p.skill))
}

func (p *sitePayer) pay(ctx context.Context, origin string, bill replay.Bill) error {
	// A 402 replaces the listed fee only if it pays the wallet that is owed that fee. Another site's 402 does not.
	own := api.TermsOrigin(p.skill)
	settles := origin == own || p.owes(ctx, p.ownerOf(ctx, origin))
	if settles {
		p.listedFee = 0
	}
	client, err := p.fees.purse.Client(ctx, p.market)
	if err != nil {
		return err
	}
	defer func() { _ = client.Wallet.Close() }()
	receipt, err := client.Wallet.Pay(ctx, wallet.Bill{
		Method: bill.Request.Method, URL: bill.Request.URL, Body: []byte(bill.Request.Body), Header: bill.Header,
		Fresh: !bill.Writes, Task: bill.Task,
		Approve: func(payee string, price usdc.Amount) error {
			if payee == client.Wallet.Address() {
				return &unpaidError{
					Reason: origin + " asks this wallet to pay itself",
					Next:   advice.Plain("Try your own site from another WAYFARE_HOME, with a wallet of its own."),
				}
			}
			// The stored terms may predate the owner's claim of this origin, so the payee itself is compared too.
			if p.owes(ctx, payee) {
				p.listedFee, settles = 0, true
			}
			return p.approve(ctx, origin, payee, price)
		},
		Send: func(ctx context.Context, payment string) (answer wallet.Response, err error) {
			answer.Status, answer.Header, answer.Body, err = bill.Send(ctx, skill.Pair{Name: wire.PaymentHeader, Value: payment})
			if errors.Is(err, replay.ErrNotSent) {
				err = wallet.ErrNotSent
			}
			return answer, err
		},
	})
	if receipt.Amount > 0 {
		p.payments, p.signed.total = p.payments+1, p.signed.total+receipt.Amount
		if settles {
			p.signed.settled = append(p.signed.settled, own)
		}
	}
	if receipt.State != wallet.Refused {
		p.paid += receipt.Amount
	}
	return err
}

func (p *sitePayer) approve(ctx context.Context, origin, payee string, price usdc.Amount) error {
	settings, err := p.fees.purse.Settings()
	if err != nil {
		return err
	}
	if p.payments >= p.maxPayments() {
		return &unpaidError{
			Reason: fmt.Sprintf("%s asks for more than the %d payments that this run may make", origin, p.maxPayments()),
			Next:   advice.Plain("Learn the skill again: the site may have moved its pages."),
		}
	}
	if cost := p.signed.total + p.listedFee + price; cost > settings.Caps.PerCall {
		return fmt.Errorf("%w: the run would cost %s, and one call may cost %s", wallet.ErrOverCap, cost, settings.Caps.PerCall)
	}
	allowed, err := p.fees.purse.AllowedOrigins()
	if err != nil || price <= allowed[origin] {
		return err
	}
	// A site's proxy cannot tell which skill is calling, so it may ask the site-wide fee even of a skill that has a
	// lower one.
	listed := func(t markets.Terms) bool {
		return t.Wallet != "" && t.Wallet == payee && price <= max(t.Fee, t.FeeOf(p.skill.ID))
	}
	terms := p.fees.markets.Terms(ctx, p.market, origin, markets.TermsLifetime)
	if !listed(terms) && !terms.Fetched {
		terms = p.fees.markets.Terms(ctx, p.market, origin, 0)
	}
	if listed(terms) {
		return nil
	}
	why := "no market lists a fee for it"
	switch fee := max(terms.Fee, terms.FeeOf(p.skill.ID)); {
	case terms.Wallet != "" && terms.Wallet != payee:
		why = "it would go to another wallet than the proven owner's"
	case fee > 0:
		why = "its listed fee is " + fee.String()
	}
	return &unpaidError{
		Reason: fmt.Sprintf("%s asks %s for a request, but %s", origin, price, why),
		Next:   advice.Textf("%s", advice.Remedy{Kind: advice.AllowPrice, Origin: origin, Price: price}),
	}
}
