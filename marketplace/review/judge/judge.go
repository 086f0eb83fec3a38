// Package judge decides what becomes of a submission, by running it against its site. It stores nothing. A version that
// works is replaced only by one that is no worse.
//
// The reason for a decision is shown to the submitter, who may not have bought the listed skill. So it never quotes
// that skill's verdicts, which name paths and fields.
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
	// ErrorProbes are changes to the probe that should make the site answer with an error.
	ErrorProbes []map[string]string
	// Unverified is set if the wallet accepts an unverified listing, should the market be unable to run the skill.
	Unverified bool
}

// Listed is the current version of a skill in the catalogue.
type Listed struct {
	Skill *skill.Skill
	// Previous is the version before it, or nil if that is withdrawn, purged or does not exist.
	Previous  *skill.Skill
	Publisher string
	State     api.SkillState
	Moderated bool
	Runnable  bool
	Probe     map[string]string
	// Failing counts its latest checks that failed in a row.
	Failing int
	// LastCheckMissed is set if its latest check did not pass, for whatever reason.
	LastCheckMissed bool
	// Answer is the fingerprint of the answer in its last pass.
	Answer Fingerprint
}

// A Decision is what to do with a submission.
type Decision struct {
	// Skill is the id of the skill that the submission belongs to.
	Skill    string
	Rejected bool
	// Postponed is set if the market's own pacing kept a run from being made. The review should be tried again.
	Postponed bool
	Reason    string
	Caveats   []string
	// Version is nil if the listed version stays, and only its probe is replaced.
	Version *skill.Skill
	// Pass is nil if the market cannot run the version.
	Pass   *Pass
	Repair bool
	// Founding is set if the submitter is the first to publish a working version under this id.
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
	// site makes all the review's requests. See examples.go for which values it may send.
	site *verify.Session
	// rateLimit is set once a run was stopped by the site's rate limit or by the market's pacing. A missing run could
	// change any comparison, so the review then decides nothing.
	rateLimit replay.Code
	// groundSpent is set likewise, to the reason, once a proving ground takes no more writes.
	groundSpent string
	target      *Listed
	// rerouted is set if the submission's outcome comes from another route than the target's.
	rerouted bool
	// siteBrokeTarget is set once it is known that the target fails because the site changed.
	siteBrokeTarget bool
	caveats         []string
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
	if v, loginsWork := r.site.Leave(ctx); !loginsWork {
		d = reject("%s", r.noteRateLimit(v).Reason)
	}
	if r.groundSpent != "" {
		d = reject("%s", r.groundSpent)
	}
	if r.rateLimit != "" {
		d = reject("the site limited the market's requests before the review was over; publish again later")
		d.Postponed = r.rateLimit == verify.CodeBusy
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
	if reason := r.site.CheckHosted(ctx, r.Skill); reason != "" {
		return reject("%s", reason)
	}
	gate := r.gate(ctx)
	if gate.Code == verify.CodeWrote {
		// The answer showed that the request changes something. Mark the skill as a write, or buyers would take it for
		// a read.
		r.Skill = r.Skill.Clone()
		r.Skill.Write = true
	}
	cannotRun := gate.NoRead() || gate.Code == verify.CodeNoGround || gate.Code == verify.CodeRobots
	switch {
	case cannotRun && r.Unverified:
		return r.listUnverified(others)
	case cannotRun:
		return reject("%s; the market lists a skill that it cannot run only if you ask for an unverified listing", gate.Reason)
	case gate.Status != verify.Passed:
		return reject("the probe did not pass: %s", gate.Reason)
	}
	r.caveats, r.Skill = gate.Caveats, withoutFields(r.Skill, gate.Drift)
	if r.target == nil && r.writes() {
		r.target = r.copiedWrite(others)
	} else if r.target == nil {
		r.target = r.findDuplicate(ctx, others, gate)
	}
	switch {
	case r.target == nil:
		return r.acceptAsFirst(ctx, r.Skill, gate)
	case r.target.Runnable && r.target.State != api.SkillWithdrawn:
		return r.decideNextVersion(ctx, gate)
	case !r.mayTakeID():
		return reject(onlyPublisher, r.target.Skill.ID)
	case !keepsMeaning(r.target.Skill, r.Skill):
		return reject(anotherTask, r.target.Skill.ID)
	}
	// A working skill takes over the id of one that is withdrawn or cannot be run. Otherwise a listing that nobody can
	// check would keep the working one out.
	return r.acceptAsFirst(ctx, withID(r.Skill, r.target.Skill.ID), gate)
}

// acceptAsFirst accepts s as the first working version under its id.
func (r *reviewer) acceptAsFirst(ctx context.Context, s *skill.Skill, gate verify.Verdict) Decision {
	return Decision{Version: s, Pass: passOf(gate, r.Probe), Founding: true, Additions: r.additions(ctx, nil, s, r.Probe)}
}

const onlyPublisher = "the market does not run %s, so only its publisher can update it"

// mayTakeID reports whether the submitter is the target's publisher, or its skill makes the same requests and so
// derives the same id. Anybody else could put a different skill under an id that people have bought.
func (r *reviewer) mayTakeID() bool {
	id := identity.Derive(r.Skill)
	return r.Wallet == r.target.Publisher || id == r.target.Skill.ID || id == identity.Derive(r.target.Skill)
}

// listUnverified decides on a submission that the market cannot run.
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
		return reject("a version that the market cannot run does not replace %s, which it can; publish it as a skill of its own",
			t.Skill.ID)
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

func (r *reviewer) noteRateLimit(v verify.Verdict) verify.Verdict {
	if v.Code == verify.CodeBusy || v.Code == replay.CodeRateLimited {
		r.rateLimit = v.Code
	}
	if v.Code == verify.CodeGroundSpent {
		r.groundSpent = v.Reason
	}
	return v
}

func (r *reviewer) gate(ctx context.Context) verify.Verdict {
	lacksExample := slices.ContainsFunc(required(r.Skill), func(in skill.Input) bool {
		_, given := r.Probe[in.Name]
		return !given
	})
	if lacksExample && effects.MayWrite(r.Skill) {
		return verify.Verdict{
			Status: verify.Inconclusive,
			Code:   replay.CodeConfirmRequired,
			Reason: "the skill is not shown to read",
		}
	}
	// A wallet that asks for an unverified listing, and gives no probe, has not asked for a run on a ground.
	if r.Unverified && len(r.Probe) == 0 && r.Skill.NeedsLogin() {
		return verify.Verdict{Status: verify.Inconclusive, Code: verify.CodeNoGround}
	}
	return r.noteRateLimit(r.site.Gate(ctx, r.Skill, r.Probe))
}

// run runs s with those of the inputs that it declares. The verdict's code is CodeNotOffered if that would send a value
// which nobody vouched for to a request that the site's pages do not offer.
func (r *reviewer) run(ctx context.Context, s *skill.Skill, inputs map[string]string) verify.Verdict {
	return r.noteRateLimit(r.site.Run(ctx, s, inputsFor(s, inputs)))
}

// check runs s as the sweep would, so that drift counts as a failure. Use it only for a version of the target, with a
// publisher's probe.
func (r *reviewer) check(ctx context.Context, s *skill.Skill, inputs map[string]string) verify.Verdict {
	return r.noteRateLimit(r.site.Check(ctx, s, []map[string]string{inputsFor(s, inputs)}))
}
