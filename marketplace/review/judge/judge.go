// Package judge decides what becomes of a submission, by running it against
// its site. A version that works is replaced only by one that is no worse.
//
// A reason goes to a wallet that may not have bought the listed skill, so it
// never quotes that skill's verdicts.
package judge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/verify"
)

// A Submission is a skill that a wallet offers.
type Submission struct {
	Skill  *skill.Skill
	Wallet string
	Probe  map[string]string
	// ErrorProbes are changes to the probe that the site refuses.
	ErrorProbes []map[string]string
	// Unverified accepts a listing that the market cannot run.
	Unverified bool
}

// Listed is the current version of a skill in the catalogue.
type Listed struct {
	Skill *skill.Skill
	// Previous is the version that it replaced, if that still stands.
	Previous  *skill.Skill
	Publisher string
	State     api.SkillState
	Moderated bool
	Runnable  bool
	Probe     map[string]string
	// Failing counts its latest checks that failed in a row.
	Failing int
	// Unanswered is set if its latest check did not pass, for whatever reason.
	Unanswered bool
	// Answer is of its last pass.
	Answer Fingerprint
}

// A Decision is what to do with a submission.
type Decision struct {
	// Skill is the id that it belongs to.
	Skill    string
	Rejected bool
	// Postponed means that the market's own pace left no room to decide.
	Postponed bool
	Reason    string
	Caveats   []string
	// Version is nil if all that is accepted is the probe.
	Version *skill.Skill
	// Pass is nil if the market cannot run it.
	Pass   *Pass
	Repair bool
	// Founding is set if its wallet is the first to publish a working version under this id.
	Founding  bool
	Additions []Addition
}

// A Pass is a run that gave an answer.
type Pass struct {
	Probe  map[string]string
	Answer Fingerprint
	Took   time.Duration
}

func passOf(v verify.Verdict, probe map[string]string) *Pass {
	return &Pass{Probe: probe, Answer: FingerprintOf(v.Answer), Took: v.Took}
}

func reject(format string, args ...any) Decision {
	return Decision{Rejected: true, Reason: fmt.Sprintf(format, args...)}
}

type reviewer struct {
	Submission
	// site is the only way to the site. It sends what nobody has vouched for only where the site offers it.
	site *verify.Session
	// turnedAway is set once a run could not be made, which leaves every comparison in doubt.
	turnedAway replay.Code
	target     *Listed
	// rerouted is set if the submission's outcome comes from another route than the target's.
	rerouted bool
	// mending is set once the site is known to have broken the target.
	mending bool
	caveats []string
}

// Decide reviews s. target is the skill whose id it asks for, if there is one,
// and others are the site's skills that it may turn out to be a version of.
// purged are the erased versions that had its id or its outcome's route.
func Decide(
	ctx context.Context, prober *verify.Prober, s Submission, target *Listed, others []Listed, purged []Trace,
) Decision {
	if target == nil {
		target = listedAlready(s.Skill, others)
	}
	r := &reviewer{Submission: s, site: prober.NewSession(), target: target}
	r.vouchForListed(others)
	d := r.decide(ctx, others, purged)
	if r.turnedAway != "" {
		d = reject("the site limited the market's requests before the review was over; publish again later")
		d.Postponed = r.turnedAway == verify.CodeBusy
	}
	d.Skill, d.Caveats = s.Skill.ID, r.caveats
	if r.target != nil {
		d.Skill = r.target.Skill.ID
	}
	return d
}

func (r *reviewer) decide(ctx context.Context, others []Listed, purged []Trace) Decision {
	if isBarred(r.Submission, r.target, others, purged) {
		return reject("the operator has removed this skill from the market")
	}
	gate := r.gate(ctx)
	if gate.Code == verify.CodeWrote {
		// Buyers would otherwise take it for a read.
		r.Skill = r.Skill.Clone()
		r.Skill.Write = true
	}
	cannotRun := gate.NoRead() || r.Skill.NeedsLogin() || gate.Code == verify.CodeRobots
	switch {
	case cannotRun && r.Unverified:
		return r.listUnverified(others)
	case cannotRun:
		return reject("%s; the market lists a skill that it cannot run only if you ask for an unverified listing", gate.Reason)
	case gate.Status != verify.Passed:
		return reject("the probe did not pass: %s", gate.Reason)
	}
	r.caveats, r.Skill = gate.Caveats, withoutFields(r.Skill, gate.Drift)
	if r.target == nil {
		r.target = r.findTwin(ctx, others, gate)
	}
	switch {
	case r.target == nil:
		return r.found(ctx, r.Skill, gate)
	case r.target.Runnable && r.target.State != api.SkillWithdrawn:
		return r.succeed(ctx, gate)
	case !r.mayTakeID():
		return reject(onlyPublisher, r.target.Skill.ID)
	case !keepsMeaning(r.target.Skill, r.Skill):
		return reject(anotherTask, r.target.Skill.ID)
	}
	// Otherwise a skill that nobody can check would keep a working one out.
	return r.found(ctx, withID(r.Skill, r.target.Skill.ID), gate)
}

func (r *reviewer) found(ctx context.Context, s *skill.Skill, gate verify.Verdict) Decision {
	return Decision{Version: s, Pass: passOf(gate, r.Probe), Founding: true, Additions: r.additions(ctx, nil, s, r.Probe)}
}

const onlyPublisher = "the market does not run %s, so only its publisher can update it"

// mayTakeID keeps a stranger from putting something else under an id that people have bought.
func (r *reviewer) mayTakeID() bool {
	id := identity.Derive(r.Skill)
	return r.Wallet == r.target.Publisher || id == r.target.Skill.ID || id == identity.Derive(r.target.Skill)
}

func (r *reviewer) listUnverified(others []Listed) Decision {
	if r.target == nil {
		r.target = copiedBy(r.Skill, others)
	}
	t := r.target
	switch {
	case t == nil:
		return Decision{Version: r.Skill}
	case t.State == api.SkillWithdrawn && r.mayTakeID():
	case t.Runnable:
		return reject("a version that the market cannot run does not replace %s, which it can; publish it as a skill of its own", t.Skill.ID)
	case t.Publisher != r.Wallet:
		return reject(onlyPublisher, t.Skill.ID)
	case withID(r.Skill, t.Skill.ID).Digest() == t.Skill.Digest():
		return reject(addsNothing, t.Skill.ID)
	}
	if !keepsMeaning(t.Skill, r.Skill) {
		return reject(anotherTask, t.Skill.ID)
	}
	return Decision{Version: withID(r.Skill, t.Skill.ID)}
}

func (r *reviewer) note(v verify.Verdict) verify.Verdict {
	if v.Code == verify.CodeBusy || v.Code == replay.CodeRateLimited {
		r.turnedAway = v.Code
	}
	return v
}

func (r *reviewer) gate(ctx context.Context) verify.Verdict {
	lacksExample := slices.ContainsFunc(required(r.Skill), func(in skill.Input) bool { _, given := r.Probe[in.Name]; return !given })
	if lacksExample && effects.MayWrite(r.Skill) {
		return verify.Verdict{Status: verify.Inconclusive, Code: replay.CodeConfirmRequired, Reason: "the skill is not shown to read"}
	}
	return r.note(r.site.Gate(ctx, r.Skill, r.Probe))
}

// run gives s those of inputs that it takes. Its code is CodeNotOffered if that would be a value of the market's own.
func (r *reviewer) run(ctx context.Context, s *skill.Skill, inputs map[string]string) verify.Verdict {
	return r.note(r.site.Run(ctx, s, takenBy(s, inputs)))
}

// check is run as the sweep does it, so that drift fails. It is only for a version of the target, with a publisher's probe.
func (r *reviewer) check(ctx context.Context, s *skill.Skill, inputs map[string]string) verify.Verdict {
	return r.note(r.site.Check(ctx, s, []map[string]string{takenBy(s, inputs)}))
}
