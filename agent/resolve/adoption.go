package resolve

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/pricing"
)

// An Adoption records whether the market is worth using for one intent, with the figures behind that decision (the
// paper's adoption condition, §4.2). The market is used only while its fees stay under the cost of doing the task in a
// browser.
type Adoption struct {
	Adopted bool   `json:"adopted"`
	Reason  string `json:"reason"`
	// Skill is the id of the skill whose price was weighed, if a search got that far.
	Skill string `json:"skill,omitempty"`

	// Wasted is the fees of earlier searches that led to no skill, reduced for their age.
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

// weighSearch decides whether to pay for a search. No skill is known yet, so unless the user has set a rediscovery
// cost, it assumes the lowest that the market ever estimates.
func weighSearch(s home.Settings, wasted, fee usdc.Amount) Adoption {
	d := Adoption{
		Wasted: wasted, Search: fee, ExpectedUses: s.ExpectedUses, Fees: total(wasted, fee, 0, 0),
		Rediscovery: pricing.MinRediscovery, Estimated: true,
	}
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
		// The estimate follows from the seller's skill, so it is capped at the top of the paper's range.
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

// total adds up fees without overflowing. It caps the sum far above any rediscovery cost, since a huge fee that wrapped
// around would look cheap.
func total(a, b usdc.Amount, uses int, each usdc.Amount) usdc.Amount {
	n := decimal.NewFromInt
	sum := n(int64(uses)).Mul(n(int64(each))).Add(n(int64(a))).Add(n(int64(b)))
	return usdc.Amount(decimal.Min(sum, n(1e18)).IntPart())
}

const nothingFound = "the search found no skill for this intent"

// worthHaving returns the results whose fees stay under the rediscovery cost. If there are none, the Adoption explains
// why the best result was refused.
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

// mostForInstall is the most to pay for the install. Other buyers may have raised the price since the search, so it
// allows a tenth more, but never so much that the fees reach the rediscovery cost.
func (d Adoption) mostForInstall() usdc.Amount {
	return d.Install + min(d.Install/10, d.Rediscovery-d.Fees-1)
}
