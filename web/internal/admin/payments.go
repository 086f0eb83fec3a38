package admin

import (
	"errors"
	"slices"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/reports"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

// The database calls a payment claimed while its outcome is unknown. The console calls it unknown.
const (
	claimed = "claimed"
	unknown = "unknown"
)

var paymentStates = []string{"", unknown, "failed", "settled", "delivered", "credited"}

func stateOf(p reports.Payment) string {
	if p.State == claimed {
		return unknown
	}
	return p.State
}

func (p Pages) payments(r *page.Request) (page.Answer, error) {
	asked := r.Query("state")
	stored := asked
	if asked == unknown {
		stored = claimed
	}
	found, err := p.Payments.List(r.Context(), stored, r.After())
	return page.Show("Payments", paymentsPage(asked, found), err)
}

func (p Pages) checkPayments(r *page.Request) (page.Answer, error) {
	return page.Done(ui.Query(paymentsPath, "state", unknown),
		"The chain is being asked. Load this page again in a moment.", p.Jobs.ResolvePaymentsNow(r.Context(), by(r).Actor))
}

type paymentView struct {
	id string
	// record is nil for a purchase from a balance.
	record  *reports.Payment
	entries []ledger.BookedEntry
	log     []adminlog.Entry
}

func (p paymentView) refundable() bool {
	return slices.ContainsFunc(p.entries, func(e ledger.BookedEntry) bool { return sales.Refundable(e.Kind) }) &&
		!slices.ContainsFunc(p.entries, func(e ledger.BookedEntry) bool { return e.Kind == sales.Refunds })
}

func (p Pages) payment(r *page.Request) (page.Answer, error) {
	id := r.Path("id")
	record, noRecord := p.Payments.Find(r.Context(), id)
	if record != nil {
		id = record.ID
	}
	entries, noEntries := p.Book.Entries(r.Context(), accounts.OfPurchase.Keys(id)...)
	log, noLog := p.logOf(r, id)
	err := errors.Join(noRecord, noEntries, noLog)
	if err == nil && record == nil && len(entries) == 0 {
		err = fault.NotFound.Errorf("there is no payment %.80q", id)
	}
	return page.Show("Payment", paymentPage(paymentView{id, record, entries, log}), err)
}

func (p Pages) refund(r *page.Request) (page.Answer, error) {
	id := r.Path("id")
	order, err := p.Approvals.Refund(r.Context(), id, by(r))
	if order != nil {
		return opened(*order, err)
	}
	return page.Done(ui.Path(paymentsPath, id), "The price is back in the buyer's balance.", err)
}
