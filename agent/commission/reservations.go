package commission

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A reservation counts a posted bounty's fee against the daily cap, until the fee comes back or 24 hours pass.
type reservation struct {
	At  time.Time   `json:"at"`
	Fee usdc.Amount `json:"fee"`
}

func (rq *Requester) reserve(p reservation, dailyCap usdc.Amount) error {
	return rq.changeReservations(func(reserved []reservation) ([]reservation, error) {
		total := p.Fee
		for _, earlier := range reserved {
			total += earlier.Fee
		}
		if total > dailyCap {
			return nil, fmt.Errorf("its fee would make %s in 24 hours, and bounty.daily_cap is %s", total, dailyCap)
		}
		return append(reserved, p), nil
	})
}

func (rq *Requester) unreserve(p reservation) error {
	return rq.changeReservations(func(reserved []reservation) ([]reservation, error) {
		if at := slices.IndexFunc(reserved, func(other reservation) bool { return other.At.Equal(p.At) }); at >= 0 {
			reserved = slices.Delete(reserved, at, at+1)
		}
		return reserved, nil
	})
}

// changeReservations calls change with the reservations of the last 24 hours, and saves what it returns.
func (rq *Requester) changeReservations(change func([]reservation) ([]reservation, error)) error {
	path := rq.home.Path("pledges.json")
	return rq.home.Locked("pledges", func() error {
		var reserved []reservation
		err := home.ReadJSON(path, &reserved)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("read %s: %w", path, err)
		}
		if reserved, err = change(slices.DeleteFunc(reserved, func(p reservation) bool {
			return rq.home.Now().Sub(p.At) > 24*time.Hour
		})); err != nil {
			return err
		}
		data, err := json.Marshal(reserved)
		if err != nil {
			return err
		}
		return home.WritePrivate(path, data)
	})
}
