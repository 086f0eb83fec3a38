package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	// lastingFailures is how many checks in a row show that an outage is more than one.
	lastingFailures = 2
	// resemblance is how much of the last good answer a repair must give again.
	resemblance = 0.5
	// repairRounds leave a version that changes nothing about one chance in 10,000, however often the site fails.
	repairRounds = 6
)

// succeed decides on a submission that passed the gate, as a version of a skill that the market runs.
func (r *reviewer) succeed(ctx context.Context, gate verify.Verdict) Decision {
	current := r.target
	r.Submission = withNamesOf(current.Skill, r.Submission)
	next := r.Skill
	if r.Wallet != current.Publisher {
		next.Name, next.Description = current.Skill.Name, current.Skill.Description
	}
	r.vouchForVersion(current.Skill)
	r.vouchForVersion(next)
	now := r.check(ctx, current.Skill, current.Probe)
	if now.Status == verify.Passed {
		return r.improve(ctx, next, current.Probe, now)
	}
	r.rerouted = !sameOutcomeRoute(current.Skill, next)
	if !r.broken(now) {
		return reject("the site did not answer %s properly, so the two cannot be compared; publish again later", current.Skill.ID)
	}
	// The probe's subject may have left the site, which is no fault of the skill.
	if probe := takenBy(current.Skill, r.Probe); len(now.Drift) == 0 && !maps.Equal(probe, current.Probe) {
		if now = r.check(ctx, current.Skill, probe); now.Status == verify.Passed {
			if d := r.improve(ctx, next, probe, now); !d.Rejected {
				return d
			}
			return Decision{Reason: "the listed version works with this probe, which replaces one that no longer did", Pass: passOf(now, probe)}
		}
	}
	return r.repair(ctx, next, gate)
}

// broken tells a version that has stopped working from a site that is having a bad moment.
func (r *reviewer) broken(v verify.Verdict) bool {
	switch v.Code {
	case replay.CodeServerError, replay.CodeUnreachable, replay.CodeTimeout:
		return r.target.Failing >= lastingFailures
	case replay.CodeRateLimited, replay.CodeChallenge, replay.CodePaymentRequired, replay.CodeCancelled, verify.CodeBusy, verify.CodeRobots:
		return false
	default:
		// To be turned away shows little, unless the same route lets another version in, or it has lasted.
		return v.Status == verify.Failed || v.Status == verify.Inconclusive && (!r.rerouted || r.target.Unanswered)
	}
}

// repair accepts next if it passes between two failures of the current version, which has just had the first.
func (r *reviewer) repair(ctx context.Context, next *skill.Skill, gate verify.Verdict) Decision {
	current, probe := r.target.Skill, r.target.Probe
	if r.run(ctx, next, probe).Status != verify.Passed {
		if probe = r.Probe; !r.broken(r.check(ctx, current, probe)) {
			return reject(notBroken, current.ID)
		}
	}
	// What the current version knew of the routes that remain is kept, if the site still takes it.
	version := merge(current, next)
	r.vouchForVersion(version)
	v := r.run(ctx, version, probe)
	if v.Status != verify.Passed {
		version, v = next, r.run(ctx, next, probe)
	}
	switch {
	case v.Status != verify.Passed:
		return reject("the probe passed once, and then did not: %s", v.Reason)
	case version.Digest() == current.Digest(), !r.outlasts(ctx, version, probe):
		return reject(notBroken, current.ID)
	}
	version = withoutFields(version, verify.Drift(version.Outcome, v.Answer))
	alike := r.target.Answer.shareIn(FingerprintOf(v.Answer)) >= resemblance ||
		sameOutcomeRoute(current, version) && 2*len(verify.Fields(gate.Answer)) >= len(current.Outcome.Fields)
	switch {
	case !alike, len(required(version)) != len(required(current)):
		return reject("its answer is not like the last one that %s gave; publish it as a skill of its own", current.ID)
	case slices.ContainsFunc(version.Origins(), func(origin string) bool {
		site, _ := skill.SiteOf(origin)
		return site != current.Site && !slices.Contains(current.Origins(), origin)
	}):
		return reject("it calls another site, which %s does without", current.ID)
	}
	// If the version before still works, the site broke nothing, and the current one may have been built to fail.
	r.mending = r.target.Previous == nil || r.check(ctx, r.target.Previous, probe).Status != verify.Passed
	additions := r.additions(ctx, current, version, takenBy(version, probe))
	lean := withoutUnconfirmed(version, version, additions)
	if r.vouchForVersion(lean); lean.Digest() != version.Digest() && r.run(ctx, lean, probe).Status == verify.Passed {
		version = lean
	}
	return Decision{Version: version, Pass: passOf(v, takenBy(version, probe)), Repair: r.mending, Additions: heldBy(version, additions)}
}

// outlasts runs version and the current one in turn. On a site that fails at random, a single round would
// soon make a repair of anything. The version may stumble once.
func (r *reviewer) outlasts(ctx context.Context, version *skill.Skill, probe map[string]string) bool {
	stumbles := 0
	for range repairRounds {
		if !r.broken(r.check(ctx, r.target.Skill, probe)) {
			return false
		}
		if r.run(ctx, version, probe).Status != verify.Passed {
			stumbles++
		}
	}
	return stumbles <= 1
}

const notBroken = "%s failed only now and then, which needs no repair"
