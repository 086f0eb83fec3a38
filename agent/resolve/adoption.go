package resolve

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/pricing"
)

// An Adoption is the adoption condition (§4.2) for one intent: its terms, and which way it went.
// The market is used only while its fees stay under the cost of doing without.
type Adoption struct {
	Adopted bool   `json:"adopted"`
	Reason  string `json:"reason"`
	// Skill is the one that was weighed, if any was.
	Skill string `json:"skill,omitempty"`

	// Wasted is what still counts of earlier searches that led to no skill.
	Wasted       usdc.Amount `json:"wasted"`
	Search       usdc.Amount `json:"search"`
	Install      usdc.Amount `json:"install"`
	ExpectedUses int         `json:"expected_uses"`
	SiteFee      usdc.Amount `json:"site_fee"`
	// Fees is the sum that was compared with Rediscovery.
	Fees        usdc.Amount `json:"fees"`
	Rediscovery usdc.Amount `json:"rediscovery"`
	// Estimated says that Rediscovery is the market's figure, and not the user's.
	Estimated bool `json:"estimated"`
}

// weighSearch decides whether to pay for a search. No skill is known yet, so the market's estimate is its lowest.
func weighSearch(s home.Settings, wasted, fee usdc.Amount) Adoption {
	d := Adoption{Wasted: wasted, Search: fee, ExpectedUses: s.ExpectedUses, Fees: total(wasted, fee, 0, 0), Rediscovery: pricing.MinRediscovery, Estimated: true}
	if s.RediscoveryCost != nil {
		d.Rediscovery, d.Estimated = *s.RediscoveryCost, false
	}
	return d.decide(fmt.Sprintf("search %s + %s for earlier searches that led to no skill", fee, wasted))
}

// weighSkill decides whether a skill that the search found is worth having. Wasted is
// left out: that money is gone either way, and refusing a cheap skill would only add to it.
func (d Adoption) weighSkill(found api.Result) Adoption {
	d.Skill, d.Install, d.SiteFee = found.ID, max(found.Price, 0), max(found.SiteFee, 0)
	if found.Owned {
		d.Install = 0
	}
	if d.Estimated {
		// A seller cannot talk the ceiling up beyond the paper's range.
		d.Rediscovery = min(found.Rediscovery, pricing.MaxRediscovery)
	}
	d.Fees = total(d.Search, d.Install, d.ExpectedUses, d.SiteFee)
	return d.decide(fmt.Sprintf("search %s + install %s + %d × site fee %s", d.Search, d.Install, d.ExpectedUses, d.SiteFee))
}

func (d Adoption) decide(fees string) Adoption {
	d.Adopted = d.Fees < d.Rediscovery
	compared, whose := "which is not under", "your rediscovery cost"
	if d.Adopted {
		compared = "which is under"
	}
	if d.Estimated {
		whose = "the estimated rediscovery cost"
	}
	d.Reason = fmt.Sprintf("%s comes to %s, %s %s of %s", fees, d.Fees, compared, whose, d.Rediscovery)
	return d
}

// total stops at a sum far above any rediscovery cost, so that no fee can overflow into a bargain.
func total(a, b usdc.Amount, uses int, each usdc.Amount) usdc.Amount {
	n := decimal.NewFromInt
	sum := n(int64(uses)).Mul(n(int64(each))).Add(n(int64(a))).Add(n(int64(b)))
	return usdc.Amount(decimal.Min(sum, n(1e18)).IntPart())
}

const nothingFound = "the search found no skill for this intent"

// worthHaving returns the results whose fees stay under the rediscovery cost. With none, the Adoption says why the
// best is not.
func (d Adoption) worthHaving(results []api.Result) (worthwhile []api.Result, _ Adoption) {
	refusal := d
	refusal.Adopted, refusal.Reason = false, nothingFound
	for _, found := range results {
		if weighed := d.weighSkill(found); weighed.Adopted {
			worthwhile = append(worthwhile, found)
		} else if refusal.Skill == "" {
			refusal = weighed
		}
	}
	if len(worthwhile) == 0 {
		return nil, refusal
	}
	return worthwhile, d
}

// mostForInstall lets other buyers raise the price a little after the search, but never so far that the condition fails.
func (d Adoption) mostForInstall() usdc.Amount {
	return d.Install + min(d.Install/10, d.Rediscovery-d.Fees-1)
}
