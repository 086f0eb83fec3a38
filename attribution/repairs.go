package attribution

import "time"

// A Repair is a version that passed its check, while the version before it failed both just before and just after.
type Repair struct {
	Version int
	Wallet  string
	At      time.Time
}

const day = 24 * time.Hour

// Maintainers returns the repairs that share in a sale, at most one for each breakage. repairs holds all of a skill's
// repairs, oldest first. A repair that soon needed another did not end its breakage, and earns nothing.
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
