package run

import (
	"context"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/replay"
)

// RunAt performs an installed skill on the installation that site names, and says which skill answered. The error is for
// a skill that cannot be loaded, or cannot go there.
func (r *Runner) RunAt(ctx context.Context, id string, site library.Site, call replay.Call) (library.Answer, error) {
	entry, err := r.library.GetAt(id, site)
	if err != nil {
		return library.Answer{}, r.library.WithNearIDs(id, err)
	}
	result, err := r.RunEntry(ctx, entry, call, new(purse.Bills))
	return r.library.AnswerAt(id, site, call, result), err
}
