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
	// lastingFailures is how many checks in a row must have failed before a timeout or a 5xx counts as a broken skill,
	// and not as a brief outage.
	lastingFailures = 2
	// resemblance is the share of the last good answer's words that a repair's answer must have.
	resemblance = 0.5
	// repairRounds is how often the two versions are run in turn. With six, a version that changes nothing passes for a
	// repair about once in 10,000 tries, whatever the rate at which the site fails at random.
	repairRounds = 6
)

// decideNextVersion decides on a submission that passed the gate, as the next version of a skill that the market runs.
// It is an improvement if the current version still works, and a repair if that is broken.
func (r *reviewer) decideNextVersion(ctx context.Context, gate verify.Verdict) Decision {
	if refusal := r.refuseMoreReach(); refusal != nil {
		return *refusal
	}
	current := r.target
	r.Submission = withNamesOf(current.Skill, r.Submission)
	next := r.Skill
	if r.Wallet != current.Publisher {
		next.Name, next.Description, next.Product = current.Skill.Name, current.Skill.Description, current.Skill.Product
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
	// The record that the listed probe asks for may have left the site, which is no fault of the skill. So try the
	// current version with the submission's probe before calling it broken.
	if probe := inputsFor(current.Skill, r.Probe); len(now.Drift) == 0 && !maps.Equal(probe, current.Probe) {
		if now = r.check(ctx, current.Skill, probe); now.Status == verify.Passed {
			if d := r.improve(ctx, next, probe, now); !d.Rejected {
				return d
			}
			return Decision{
				Reason: "the listed version works with this probe, which replaces one that no longer did",
				Pass:   passOf(now, probe),
			}
		}
	}
	return r.repair(ctx, next, gate)
}

// broken reports whether a run shows that the current version has stopped working, as opposed to a passing problem at
// the site.
func (r *reviewer) broken(v verify.Verdict) bool {
	switch v.Code {
	case replay.CodeServerError, replay.CodeUnreachable, replay.CodeTimeout:
		return r.target.Failing >= lastingFailures
	case replay.CodeRateLimited, replay.CodeChallenge, replay.CodePaymentRequired, replay.CodeCancelled,
		verify.CodeBusy, verify.CodeRobots, verify.CodeNoGround, verify.CodeGroundLogins, verify.CodeGroundSpent:
		return false
	default:
		// An inconclusive run, such as a 403 or an empty answer, may only mean that the site refuses the market for now.
		// It counts as broken in two cases: the submission has just passed on the same route, so the route is not closed
		// to the market; or the latest scheduled check did not pass either, so the refusal has lasted.
		refusalIsReal := !r.rerouted || r.target.LastCheckMissed
		return v.Status == verify.Failed || v.Status == verify.Inconclusive && refusalIsReal
	}
}

// repair decides on next as a repair of the current version, which has just failed. It accepts next if that keeps
// passing while the current version keeps failing, and if its answer resembles the last good one.
func (r *reviewer) repair(ctx context.Context, next *skill.Skill, gate verify.Verdict) Decision {
	current, probe := r.target.Skill, r.target.Probe
	if r.run(ctx, next, probe).Status != verify.Passed {
		if probe = r.Probe; !r.broken(r.check(ctx, current, probe)) {
			return reject(notBroken, current.ID)
		}
	}
	// Keep the current version's guards, errors and optional parameters on the routes that remain, if the site still
	// accepts them.
	version := merge(current, next)
	r.vouchForVersion(version)
	v := r.run(ctx, version, probe)
	if v.Status != verify.Passed {
		version, v = next, r.run(ctx, next, probe)
	}
	switch {
	case v.Status != verify.Passed:
		return reject("the probe passed once, and then did not: %s", v.Reason)
	case version.Digest() == current.Digest(), !r.keepsPassing(ctx, version, probe):
		return reject(notBroken, current.ID)
	}
	version = withoutFields(version, verify.Drift(version.Outcome, v.Answer))
	hasSameWords := r.target.Answer.shareIn(FingerprintOf(v.Answer)) >= resemblance
	hasHalfTheFields := 2*len(verify.Fields(gate.Answer)) >= len(current.Outcome.Fields)
	// A write that passes the listed read-back does what the listed one did, whatever the site now answers to it.
	doesTheSame := r.writes() && maps.Equal(probe, r.target.Probe)
	alike := doesTheSame || hasSameWords || sameOutcomeRoute(current, version) && hasHalfTheFields
	switch {
	case !alike, len(required(version)) != len(required(current)):
		return reject("its answer is not like the last one that %s gave; publish it as a skill of its own", current.ID)
	case slices.ContainsFunc(version.Origins(), func(origin string) bool {
		site, _ := skill.SiteOf(origin)
		return site != current.Site && !slices.Contains(current.Origins(), origin)
	}):
		return reject("it calls another site, which %s does without", current.ID)
	}
	// If the version before the current one still works, the site broke nothing. The current version may then have been
	// built to fail, so that its author could be paid for repairing it. The new version is listed, but not as a repair.
	r.siteBrokeTarget = r.target.Previous == nil || r.check(ctx, r.target.Previous, probe).Status != verify.Passed
	additions := r.additions(ctx, current, version, inputsFor(version, probe))
	trimmed := withoutUnconfirmed(version, version, additions)
	r.vouchForVersion(trimmed)
	if trimmed.Digest() != version.Digest() && r.run(ctx, trimmed, probe).Status == verify.Passed {
		version = trimmed
	}
	return Decision{
		Version: version, Pass: passOf(v, inputsFor(version, probe)),
		Repair: r.siteBrokeTarget, Additions: keepLinesOf(version, additions),
	}
}

// keepsPassing runs the current version and version in turn, several times. The current one must fail every time, and
// version may fail once. On a site that fails at random, a single round would soon make any version look like a repair.
func (r *reviewer) keepsPassing(ctx context.Context, version *skill.Skill, probe map[string]string) bool {
	failures := 0
	for range repairRounds {
		if !r.broken(r.check(ctx, r.target.Skill, probe)) {
			return false
		}
		if r.run(ctx, version, probe).Status != verify.Passed {
			failures++
		}
	}
	return failures <= 1
}

const notBroken = "%s failed only now and then, which needs no repair"
