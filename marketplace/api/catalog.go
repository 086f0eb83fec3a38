package api

import (
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/skill"
)

// A Listing is what anybody may know of a skill. It leaves out what an install
// sells: paths, wire names and bindings.
type Listing struct {
	ID   string `json:"id"`
	Site string `json:"site"`
	// Origin is the origin of the request that gives the skill's answer.
	Origin      string        `json:"origin"`
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Inputs      []skill.Input `json:"inputs"`
	// ResultFields names the first values of its result.
	ResultFields []string `json:"result_fields"`
	Version      int      `json:"version"`
	Digest       string   `json:"digest"`
	Writes       bool     `json:"writes"`
	NeedsLogin   bool     `json:"needs_login"`
	// Format is the format that its current version needs, such as wayfare/v2. An older market leaves it empty.
	Format string `json:"format"`
	// Probe is the public inputs that the market checks it with. Only a skill that is looked up by its id has it.
	Probe map[string]string `json:"probe,omitempty"`
	// Caveats are the warnings that it was published with.
	Caveats []string    `json:"caveats"`
	Health  Health      `json:"health"`
	Price   usdc.Amount `json:"price"`
	// SiteFee is what the site's owner charges for each successful run.
	SiteFee usdc.Amount `json:"site_fee"`
	// Misfits counts the buyers who said that this version was not what they had asked for. It does not affect ranking.
	Misfits int `json:"misfits"`
	// Delisted means that the site's owner has taken it out of the market, whatever its state.
	Delisted bool `json:"delisted"`
	// Ground is set if the skill passed on a proving ground, as every verified skill that signs in or writes did.
	Ground *ListedGround `json:"ground,omitempty"`
	// Product is set if the skill is filed under one, and so is found for its other installations.
	Product *ListedProduct `json:"product,omitempty"`
	// Rediscovery is the market's estimate of what doing without the skill costs.
	Rediscovery usdc.Amount `json:"rediscovery"`
}

// A SkillState is where a skill stands in the catalogue.
type SkillState string

// The states of a skill.
const (
	// SkillActive has passed within seven days.
	SkillActive SkillState = "active"
	// SkillUnverified cannot be run by the market, or has not passed for seven days.
	SkillUnverified SkillState = "unverified"
	// SkillDeprecated is failing. It is still sold, and ranks lower.
	SkillDeprecated SkillState = "deprecated"
	// SkillDisabled is neither found nor sold. Its owners can still fetch it.
	SkillDisabled SkillState = "disabled"
	// SkillTakenDown was removed by the operator. Not even its buyers can fetch it.
	SkillTakenDown SkillState = "taken_down"
	// SkillWithdrawn was taken back by its contributors. Not even its buyers can fetch it.
	SkillWithdrawn SkillState = "withdrawn"
)

// Removed reports whether nobody can fetch the skill any more, not even those who bought it.
func (s SkillState) Removed() bool { return s == SkillTakenDown || s == SkillWithdrawn }

// ForSale reports whether a skill in this state is found and sold.
func (s SkillState) ForSale() bool {
	return s == SkillActive || s == SkillUnverified || s == SkillDeprecated
}

// Health is what the market's checks and the buyers' feedback say of a skill.
type Health struct {
	State  SkillState `json:"state"`
	Reason string     `json:"reason,omitempty"`
	// Drifted is set while the answer lacks a field, or has one of another type.
	Drifted     bool    `json:"drifted"`
	Reliability float64 `json:"reliability"`
	// SuccessRate is passes over conclusive checks. It and the times are absent if the market never ran the skill.
	SuccessRate *float64   `json:"success_rate,omitempty"`
	P50MS       *float64   `json:"p50_ms,omitempty"`
	P95MS       *float64   `json:"p95_ms,omitempty"`
	VerifiedAt  *time.Time `json:"verified_at,omitempty"`
}

// A Source is a skill's current version, as skill.Parse reads it.
type Source struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	YAML   string `json:"yaml"`
}
