package admin

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/reports"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

// incomes are the accounts of the chart's series. From Drawings the chart counts only refunds: when a sale is refunded
// after its hold, the earners keep their shares and the market pays for them out of that account.
var incomes = []ledger.Account{accounts.InstallRevenue, accounts.SearchRevenue, accounts.PayoutCharges, accounts.Drawings}

type overviewView struct {
	reports.Standing
	chart    ui.Chart
	siteFees api.Takings
}

func (p Pages) overview(r *page.Request) (page.Answer, error) {
	ctx, since := r.Context(), ui.FirstDay(p.Now())
	standing, noStanding := p.Operations.Standing(ctx)
	flows, noFlows := p.Book.RevenueFlows(ctx, since)
	siteFees, noFees := p.Sites.Takings(ctx, since)
	chart := ui.Daily("Revenue in the last 30 days, less refunds", "The market has earned nothing in this time.", ui.USDC,
		p.Now(), "Installs", "Searches", "Charges", "Late refunds")
	for _, flow := range flows {
		if flow.Account == accounts.NetworkCharges {
			// The charges of payments and of payouts are one series.
			flow.Account = accounts.PayoutCharges
		}
		if flow.Account != accounts.Drawings || flow.Kind == sales.Refunds {
			chart.Add(slices.Index(incomes, flow.Account), flow.Day, int64(flow.Credited-flow.Debited))
		}
	}
	return page.Show("Overview", overviewPage(overviewView{standing, chart, siteFees}), errors.Join(noStanding, noFlows, noFees))
}

func (o overviewView) income(series int) string { return usdc.Amount(o.chart.Sum(series)).String() }

// A concern is something that needs an admin, and the page to deal with it on.
type concern struct {
	tone       ui.Tone
	text, path string
}

// Work that has waited less than this is normal, and not reported.
const (
	paymentOverdue = 2 * time.Minute
	workOverdue    = time.Hour
)

// concerns lists what needs an admin, the most serious first.
func concerns(s reports.Standing) (found []concern) {
	note := func(when bool, tone ui.Tone, path, format string, args ...any) {
		if when {
			found = append(found, concern{tone, fmt.Sprintf(format, args...), path})
		}
	}
	note(s.Liabilities > s.Treasury, ui.Bad, ledgerPath,
		"The market owes %s more than it has. Send that to the treasury, and assign it to revenue.", s.Liabilities-s.Treasury)
	for _, line := range s.Owners {
		note(line.Amount < 0, ui.Bad, accountPath(line.Account), "%s is overdrawn by %s.", accountName(line.Account), -line.Amount)
	}
	note(s.Gap < 0, ui.Bad, ledgerPath, "The chain holds %s less than the book says.", -s.Gap)
	note(s.Losses.Count > 0, ui.Bad, suspensePath, "%s left the treasury in %s that the book did not make.",
		s.Losses.Amount, ui.Several(s.Losses.Count, "transaction"))
	note(s.FrozenBecause != "", ui.Bad, payoutsPath, "Payouts are frozen: %s", ui.Sentence(s.FrozenBecause))
	note(s.ShortBy > 0, ui.Bad, payoutsPath, "Payouts wait for funds. Move %s to the hot wallet, %s.", s.ShortBy, s.HotAddress)
	note(s.OverLimit > 0, ui.Warn, payoutsPath, "%s of payouts waits for room in the signer's daily limit.", s.OverLimit)
	note(s.Holding == nil || s.FeePayerLamports == nil, ui.Bad, "",
		"The Solana node did not answer, so the book was not compared with the chain.")
	note(s.FeePayerLamports != nil && *s.FeePayerLamports < audit.LowLamports, ui.Warn, "",
		"The fee payer is low on SOL. Payments and payouts stop when it runs out.")
	note(s.GasWarning != "", ui.Warn, "", "%s Set it with `wayfared gas set`.", ui.Sentence(s.GasWarning))
	note(s.TransfersLimited, ui.Warn, paymentsPath,
		"So many payments have failed on the chain that wallets with no record cannot pay by transfer.")
	note(s.UnknownPayments.Oldest > paymentOverdue, ui.Warn, ui.Query(paymentsPath, "state", unknown),
		"The outcome of %s is unknown, the oldest for %s.",
		ui.Several(s.UnknownPayments.Count, "payment"), age(s.UnknownPayments))
	note(s.OpenPayouts.Oldest > workOverdue, ui.Warn, payoutsPath, "%s in %s has not arrived, the oldest for %s.",
		s.OpenPayouts.Amount, ui.Several(s.OpenPayouts.Count, "payout"), age(s.OpenPayouts))
	note(s.Deposits.Count > 0, ui.Warn, suspensePath, "%s in %s has no owner.", s.Deposits.Amount,
		ui.Several(s.Deposits.Count, "deposit"))
	note(s.Orders.Count > 0, ui.Warn, ordersPath, "The treasury has %s. Approve or cancel each.",
		ui.Several(s.Orders.Count, "open order"))
	note(s.Referrals.Count > 0, ui.Warn, ui.Query(disputesPath, "state", string(api.BountyReferred)),
		"%s in %s waits for your decision.",
		s.Referrals.Amount, ui.Several(s.Referrals.Count, "dispute"))
	note(s.Gap > 0, ui.Warn, ledgerPath, "The chain holds %s more than the book says. A deposit is booked once it is final.", s.Gap)
	note(s.Reviews.Oldest > workOverdue, ui.Warn, jobsPath, "Reviews are %s behind, with %s waiting.", age(s.Reviews),
		ui.Count(s.Reviews.Count))
	note(s.Checks.Oldest > workOverdue, ui.Warn, jobsPath, "Checks of skills are %s behind, with %s waiting.",
		age(s.Checks), ui.Count(s.Checks.Count))
	for _, queue := range s.Queues {
		note(queue.Failed+queue.Retrying > 0, ui.Warn, jobsPath, "%s failed lately in the %s queue.",
			ui.Several(queue.Failed+queue.Retrying, "job"), queue.Name)
	}
	return found
}

func age(b reports.Backlog) string {
	if b.Oldest < 2*time.Hour {
		return ui.Several(int(b.Oldest.Minutes()), "minute")
	}
	return ui.Several(int(b.Oldest.Hours()), "hour")
}

func inSOL(lamports *int64) string {
	if lamports == nil {
		return "unknown"
	}
	return fmt.Sprintf("%.4f SOL", float64(*lamports)/1e9)
}
