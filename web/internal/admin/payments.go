package admin

import (
	"errors"
	"slices"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

// A payment that is claimed, and no more, is one of unknown outcome.
const (
	claimed = "claimed"
	unknown = "unknown"
)

var paymentStates = []string{"", unknown, "failed", "settled", "delivered", "credited"}

func stateOf(p checkout.PaymentRecord) string {
	if p.State == claimed {
		return unknown
	}
	return p.State
}

func payments(v *page.Visit) (page.Answer, error) {
	asked := v.Query("state")
	stored := asked
	if asked == unknown {
		stored = claimed
	}
	found, err := v.Checkout.Payments.Records(v.Context(), stored, v.After())
	return page.Show("Payments", paymentsPage(asked, found), err)
}

func checkPayments(v *page.Visit) (page.Answer, error) {
	return page.Done(ui.Query(paymentsPath, "state", unknown), "The chain is being asked. Load this page again in a moment.", v.ResolvePayments(v.Context(), by(v).Actor))
}

type paymentView struct {
	id string
	// record is nil for a purchase from a balance.
	record  *checkout.PaymentRecord
	entries []ledger.BookedEntry
	log     []adminlog.Entry
}

func (p paymentView) refundable() bool {
	return slices.ContainsFunc(p.entries, func(e ledger.BookedEntry) bool { return sales.Refundable(e.Kind) }) &&
		!slices.ContainsFunc(p.entries, func(e ledger.BookedEntry) bool { return e.Kind == sales.Refunds })
}

func payment(v *page.Visit) (page.Answer, error) {
	id := v.Path("id")
	record, noRecord := v.Checkout.Payments.Record(v.Context(), id)
	if record != nil {
		id = record.ID
	}
	entries, noEntries := ledger.Find(v.Context(), v.DB, accounts.OfPurchase.Keys(id)...)
	log, noLog := logOf(v, id)
	err := errors.Join(noRecord, noEntries, noLog)
	if err == nil && record == nil && len(entries) == 0 {
		err = fault.NotFound.Errorf("there is no payment %.80q", id)
	}
	return page.Show("Payment", paymentPage(paymentView{id, record, entries, log}), err)
}

func refund(v *page.Visit) (page.Answer, error) {
	id := v.Path("id")
	return page.Done(ui.Path(paymentsPath, id), "The price is back in the buyer's balance.", v.Sales.RefundPurchase(v.Context(), id, by(v)))
}
