package agent

import (
	"context"
	"encoding/json"
	"net/http/httptrace"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A storedTermsList is a market's list of all sites' terms, and when the market last said that it was current.
type storedTermsList struct {
	api.TermsList
	At time.Time `json:"at"`
}

// refresh asks the market for changes, and saves the list at path. Only the wait for the
// start of the answer is bounded by patience, since a large list may take longer to arrive.
func (l *storedTermsList) refresh(ctx context.Context, market, path string, now time.Time, patience time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(patience, cancel)
	defer timer.Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() { timer.Stop() }})
	list, err := api.Client{URL: market}.TermsList(ctx, l.TermsList)
	if err != nil {
		return err
	}
	l.TermsList, l.At = list, now
	saveTerms(path, l)
	return nil
}

// saveTerms ignores a failure: without the file, the next run only asks again.
func saveTerms[T storedTermsList | knownTerms](path string, terms *T) {
	if data, err := json.Marshal(terms); err == nil {
		_ = writePrivate(path, data)
	}
}

// ownSkillAlias stands for the id of a skill that was learned here, in the payment of a site's fee.
const ownSkillAlias = "own-skill"

// A feeAlias is what the market is told in place of a run's real skill and origin.
type feeAlias struct {
	Skill  string `json:"skill"`
	Origin string `json:"origin"`
}

// aliasFor says no more of an own skill's run than its payment needs: the claim that
// is paid, and the skill's id only if the owner has set a fee for that id.
func aliasFor(terms api.SiteTerms, skillID string) *feeAlias {
	alias := &feeAlias{Skill: ownSkillAlias, Origin: terms.Origin}
	if _, priced := terms.SkillFees[skillID]; priced {
		alias.Skill = skillID
	}
	if terms.Scope == terms.Site {
		alias.Origin = "https://" + terms.Site
	}
	return alias
}
