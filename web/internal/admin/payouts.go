package admin

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

var payoutStates = []string{"", string(api.PayoutDue), string(api.PayoutSending), string(api.PayoutPaid),
	string(api.PayoutReturned)}

func (p Pages) payouts(r *page.Request) (page.Answer, error) {
	state := r.Query("state")
	frozenBecause, noState := p.Payouts.FrozenBecause(r.Context())
	found, noPayouts := p.Payouts.Payouts(r.Context(), api.PayoutState(state), r.Query("batch"), r.After())
	return page.Show("Payouts", payoutsPage(state, frozenBecause, found), errors.Join(noState, noPayouts))
}

func (p Pages) freeze(r *page.Request) (page.Answer, error) {
	return page.Done(payoutsPath, "No new batch will be signed. One that was signed may still land.",
		p.Payouts.Freeze(r.Context(), by(r)))
}

func (p Pages) resume(r *page.Request) (page.Answer, error) {
	return page.Done(payoutsPath, "Payouts go out again.", p.Payouts.Resume(r.Context(), r.Field("frozen_because"), by(r)))
}

func (p Pages) showPayout(r *page.Request) (page.Answer, error) {
	record, err := p.Payouts.Payout(r.Context(), r.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	entries, noEntries := p.Book.Entries(r.Context(), record.EntryKeys()...)
	log, noLog := p.logOf(r, record.ID)
	return page.Show("Payout", payoutPage(record, entries, log), errors.Join(noEntries, noLog))
}

func (p Pages) retryPayout(r *page.Request) (page.Answer, error) {
	id := r.Path("id")
	return page.Done(ui.Path(payoutsPath, id), "It goes with the next batch.", p.Payouts.Retry(r.Context(), id, by(r)))
}
