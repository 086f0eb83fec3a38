package verify

import (
	"context"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// A Session is a series of runs that belong together, such as those of one review. Every run of this
// package goes through one, and it judges each anew before anything is sent.
//
// It sends a request only if a person gave exactly that request as an example ("vouched for" it), or the site's own pages offer
// it to a guest as a search, a filter or a link to a record. A GET is no proof by itself: /api/x7?n=rope
// may delete the rope. A Session is not safe for concurrent use.
type Session struct {
	prober *Prober
	guest  guestPages
	// vouched holds the keys of the requests that were given as examples.
	vouched map[string]bool
	// proven holds the keys of runs that have passed earlier checks, and wrote those that were seen to write.
	proven, wrote map[string]bool
	// stay is set once the session has asked for a proving ground. Call Leave when it is done.
	stay *stay
	// isCheck marks a scheduled check, as against a review.
	isCheck bool
	// isAway marks a check on another installation than the one where the skill was reviewed.
	isAway bool
}

// NewSession returns a session in which nobody has vouched for anything.
func (p *Prober) NewSession() *Session {
	return &Session{
		prober: p, guest: guestPages{prober: p},
		vouched: map[string]bool{}, proven: map[string]bool{}, wrote: map[string]bool{},
	}
}

// Vouch allows the requests that s makes for inputs. Call it only for an example that the skill's
// publisher, or the user, gave for it: never for a value that a program chose.
func (session *Session) Vouch(s *skill.Skill, inputs map[string]string) {
	for _, request := range outlines(s, inputs) {
		session.vouched[request.key] = true
	}
}

// VouchListed is Vouch for a listed skill's probe, which has passed many times. If its answer is there in one run and
// gone in the next, that shows an unreliable site, and not that the probe deleted something.
func (session *Session) VouchListed(s *skill.Skill, probe map[string]string) {
	session.Vouch(s, probe)
	session.proven[runKey(outlines(s, probe))] = true
}

// ReadPage reads a page as a guest, to learn what it offers. A session finds a site's home page by itself, and
// the pages that its runs return. Give it only an address that a person or a site gave as a page.
func (session *Session) ReadPage(ctx context.Context, address string) {
	session.guest.load(ctx, address)
}

// Run runs s once if it may, and otherwise sends none of its requests.
func (session *Session) Run(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	onGround := session.onGround(s, inputs)
	if onGround {
		if refused := session.enter(ctx, s, inputs); refused != nil {
			return refused.verdict()
		}
		if readback.In(inputs) {
			return session.proveWrite(ctx, s, inputs)
		}
	}
	requests := outlines(s, inputs)
	read, refused := session.judge(ctx, s, requests)
	if refused != nil {
		return refused.verdict()
	}
	var v Verdict
	var answers []*extract.Doc
	if onGround {
		// A sign-in may well answer 201 Created, so only the outcome's response can report a write.
		if v = session.readOnGround(ctx, read, inputs); v.Status == Passed || v.Code == CodeEmpty {
			answers = v.docs[max(0, len(v.docs)-1):]
		}
	} else {
		v = session.prober.run(ctx, read, replay.Call{Inputs: inputs})
		answers = v.docs
	}
	session.guest.add(v.docs...)
	if reason := reportsChange(answers, inputs); reason != "" {
		return session.noteChange(ctx, requests, v, reason)
	}
	return v
}

// judge returns s as a skill that reads, or the reason why its requests may not be sent.
func (session *Session) judge(ctx context.Context, s *skill.Skill, requests []outline) (*skill.Skill, *refusal) {
	switch {
	case effects.MayWrite(s) && !MayBeSearch(s):
		return nil, &refusal{Inconclusive, replay.CodeConfirmRequired, "a skill that is not shown to read is never probed"}
	case s.NeedsLogin() && session.prober.Runner.Credentials == nil && session.prober.Grounds == nil:
		return nil, &refusal{Inconclusive, replay.CodeLoginRequired, "the skill needs a login, and there is none to probe it with"}
	}
	if refused := session.wroteBefore(ctx, requests); refused != nil {
		return nil, refused
	}
	if effects.MayWrite(s) {
		if refused := session.checkSearches(ctx, s, requests); refused != nil {
			return nil, refused
		}
		s = effects.WithStatement(s, skill.Statement{Says: skill.SaysRead})
	}
	return s, session.checkOffered(ctx, requests)
}

// MayBeSearch reports whether all that keeps s from being a read is that it sends a POST. It is run
// if the site's page for guests shows each such request to be a search.
func MayBeSearch(s *skill.Skill) bool {
	if effects.Of(s).Effect != effects.Unproven {
		return false
	}
	asGets := *s
	asGets.Steps = slices.Clone(s.Steps)
	for i, step := range s.Steps {
		if step.Method == http.MethodPost && effects.StepMayWrite(step) {
			asGets.Steps[i].Method = http.MethodGet
		}
	}
	return !effects.MayWrite(&asGets)
}

// checkSearches refuses a POST that no page shows to be a search. The form may be on a page that the skill opens first.
func (session *Session) checkSearches(ctx context.Context, s *skill.Skill, requests []outline) *refusal {
	for i, verdict := range effects.OfEachStep(s) {
		request := requests[i]
		if verdict.Effect == effects.Reads || session.guest.shows(request) {
			continue
		}
		for _, earlier := range requests[:i] {
			if address, fixed := earlier.fixedAddress(); fixed && session.vouched[earlier.key] {
				session.guest.load(ctx, address)
			}
		}
		if session.guest.find(ctx, request) {
			continue
		}
		if session.guest.readError != nil {
			return session.guest.readError
		}
		return &refusal{Inconclusive, CodeNoSearch, "the skill sends a POST that the site's pages for guests do not show to be a search"}
	}
	return nil
}

// checkOffered refuses a request that nobody has vouched for and no page offers.
func (session *Session) checkOffered(ctx context.Context, requests []outline) *refusal {
	for _, request := range requests {
		// Once a request that looked like a read has written on this site, its pages are no longer trusted.
		if session.vouched[request.key] || len(session.wrote) == 0 && session.guest.find(ctx, request) {
			continue
		}
		if readError := session.guest.readError; readError != nil && isTemporary(readError.code) {
			return readError
		}
		return &refusal{Inconclusive, CodeNotOffered,
			"the site's pages for guests do not offer this request as a search, a filter or a link to a record, so no other value is sent"}
	}
	return nil
}

// isTemporary is true of a reason why a page was not read that a short wait may remove.
func isTemporary(code replay.Code) bool {
	return code == CodeBusy || code == replay.CodeRateLimited || code == replay.CodeCancelled
}
