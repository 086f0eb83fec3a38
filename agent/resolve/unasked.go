package resolve

import (
	"cmp"
	"fmt"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// whyNotUnasked says why a skill is bought only if the caller chooses it, however well it fits. It is empty if the skill
// may be bought unasked. elsewhere says that it would run on another host than its own, which shows that version.
//
// Wallets and domains are cheap, so a pass on a seller's own host proves nothing about another host, a login or a write.
// Buying allows no write and no login: each is still confirmed before it is sent.
func whyNotUnasked(found api.Result, elsewhere bool, version string) string {
	isUnverified := found.Health.State == api.SkillUnverified
	// What the wallet owns costs nothing, so it waits for a choice only to write, or to run on another host.
	needsVouching := found.Writes || elsewhere || !found.Owned && (found.NeedsLogin || isUnverified)
	switch {
	case elsewhere && found.Product.On(version).Fails():
		return "it is failing on installations of this version (" + cmp.Or(version, "not shown") + ")"
	case !needsVouching:
		return ""
	case isUnverified:
		return "the market has not verified it"
	case found.Ground == nil:
		return "it has passed only on its own site, and not on a ground that an admin has vouched for"
	case !found.Ground.Vouched:
		return fmt.Sprintf("it has passed only on %.100q, a ground that no admin has vouched for", found.Ground.Origin)
	default:
		return ""
	}
}

// whyNotElsewhere says why an installed skill runs on another host only if the caller chooses it, or is empty.
func whyNotElsewhere(from library.Source) string {
	if !from.Bought() || from.Vouched {
		return ""
	}
	return "when it was bought, it had not passed on a ground that an admin has vouched for"
}
