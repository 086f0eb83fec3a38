package admin

import (
	"errors"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

var payoutStates = []string{"", string(api.PayoutDue), string(api.PayoutSending), string(api.PayoutPaid), string(api.PayoutReturned)}

func payouts(v *page.Visit) (page.Answer, error) {
	state := v.Query("state")
	frozenBecause, noState := v.Payouts.FrozenBecause(v.Context())
	found, noPayouts := v.Payouts.Payouts(v.Context(), api.PayoutState(state), v.Query("batch"), v.After())
	return page.Show("Payouts", payoutsPage(state, frozenBecause, found), errors.Join(noState, noPayouts))
}

func freeze(v *page.Visit) (page.Answer, error) {
	return page.Done(payoutsPath, "No new batch will be signed. One that was signed may still land.", v.Payouts.Freeze(v.Context(), by(v)))
}

func resume(v *page.Visit) (page.Answer, error) {
	return page.Done(payoutsPath, "Payouts go out again.", v.Payouts.Resume(v.Context(), v.Field("frozen_because"), by(v)))
}

func showPayout(v *page.Visit) (page.Answer, error) {
	record, err := v.Payouts.Payout(v.Context(), v.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	entries, noEntries := ledger.Find(v.Context(), v.DB, record.EntryKeys()...)
	log, noLog := logOf(v, record.ID)
	return page.Show("Payout", payoutPage(record, entries, log), errors.Join(noEntries, noLog))
}

func retryPayout(v *page.Visit) (page.Answer, error) {
	id := v.Path("id")
	return page.Done(ui.Path(payoutsPath, id), "It goes with the next batch.", v.Payouts.Retry(v.Context(), id, by(v)))
}
