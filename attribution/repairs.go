package attribution

import "time"

// A Repair is a version that passed between two failures of the one before.
type Repair struct {
	Version int
	Wallet  string
	At      time.Time
}

const day = 24 * time.Hour

// Maintainers returns the repairs that share in a sale, one for each breakage, given all
// of a skill's in order. A repair that soon needed another did not end its breakage.
func (r Rules) Maintainers(repairs []Repair, now time.Time) []Repair {
	var sharing []Repair
	for i, repair := range repairs {
		relapsed := i+1 < len(repairs) && repairs[i+1].At.Sub(repair.At) < time.Duration(r.RelapseDays)*day
		if !relapsed && now.Sub(repair.At) < time.Duration(r.MaintainerDays)*day {
			sharing = append(sharing, repair)
		}
	}
	return sharing
}
