package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
)

const addsNothing = "%s is listed already, and this adds nothing to it"

// improve decides on next as a successor of a current version that works: now is that version's passing run with probe.
// It accepts next only if it does all that the current version does, and something more.
func (r *reviewer) improve(ctx context.Context, next *skill.Skill, probe map[string]string, now verify.Verdict) Decision {
	current, isOtherWallet := r.target.Skill, r.Wallet != r.target.Publisher
	if !isOtherWallet && areTwoTasks(current, next) {
		// Two different tasks can give the same answer to one probe, and the publisher must not turn the id into
		// another task. Another wallet needs no such check, since its constants never replace the listed ones (see
		// extend).
		return reject(anotherTask+", and a probe that they answer differently", current.ID)
	}
	combine := merge
	if isOtherWallet && slices.Equal(routeKeys(current), routeKeys(next)) {
		combine = extend
	} else if isOtherWallet && verify.NeedsGround(current, probe) {
		// No run shows all that a request does in a buyer's name, so a stranger does not get to choose other ones.
		return reject("%s works and acts for its caller, so only its publisher can change its routes", current.ID)
	}
	version := combine(current, next)
	v, richer, refusal := r.requireNoWorse(ctx, version, probe, now)
	if refusal != nil {
		return *refusal
	}
	next = withoutFields(next, verify.Drift(next.Outcome, v.Answer))
	version.Outcome.Fields = union(current.Outcome.Fields, next.Outcome.Fields)
	additions := r.additions(ctx, current, version, probe)
	if trimmed := withoutUnconfirmed(next, version, additions); isOtherWallet && trimmed.Digest() != next.Digest() {
		version = combine(current, trimmed)
		version.Outcome.Fields = union(current.Outcome.Fields, trimmed.Outcome.Fields)
		if v, richer, refusal = r.requireNoWorse(ctx, version, probe, now); refusal != nil {
			return *refusal
		}
	}
	// A version that only reaches the same answer by other means helps no buyer.
	savesStep := len(version.Requests()) < len(current.Requests())
	isPublishersEdit := !isOtherWallet && version.Digest() != current.Digest()
	addsConfirmedLine := slices.ContainsFunc(additions, func(a Addition) bool { return len(a.Confirmed) > 0 })
	if !richer && !savesStep && !isPublishersEdit && !addsConfirmedLine {
		return reject(addsNothing+" that the market could confirm; give a new input an example in the probe", current.ID)
	}
	return Decision{Version: version, Pass: passOf(v, probe), Additions: keepLinesOf(version, additions)}
}

// requireNoWorse runs version, and returns a refusal if it is in any way worse than the current one. richer is set if
// its answer has more in it.
func (r *reviewer) requireNoWorse(
	ctx context.Context, version *skill.Skill, probe map[string]string, now verify.Verdict,
) (v verify.Verdict, richer bool, refusal *Decision) {
	current := r.target.Skill
	for _, in := range current.Inputs {
		// The probe sets no optional input, so no run would notice if one stopped working. It must therefore be sent
		// exactly as before.
		isMovedOption := !in.Required && usesOf(version, in.Name) != usesOf(current, in.Name)
		if !hasInput(version, in.Name) || isMovedOption {
			return v, false, new(reject("it does not send the input %q as %s does", in.Name, current.ID))
		}
	}
	isNewOrigin := func(origin string) bool { return !slices.Contains(current.Origins(), origin) }
	switch {
	case slices.ContainsFunc(version.Origins(), isNewOrigin):
		return v, false, new(reject("it calls an origin that %s does without", current.ID))
	case current.Paging != nil && version.Paging == nil:
		return v, false, new(reject("it reads only the first of the pages that %s reads", current.ID))
	}
	r.vouchForVersion(version)
	v, richer, noWorse := r.compare(ctx, version, probe, now)
	noWorse = noWorse && r.servesOtherValues(ctx, version, probe, now)
	switch {
	case !noWorse || len(verify.Drift(current.Outcome, v.Answer)) > len(verify.Drift(current.Outcome, now.Answer)):
		refusal = new(reject("it does not return everything that %s does", current.ID))
	case len(version.Requests()) > len(current.Requests()) && (!richer || r.hasNeedlessStep(ctx, version, probe)):
		refusal = new(reject("it takes a step that %s does without, and that may be needless", current.ID))
	}
	return v, richer, refusal
}

// servesOtherValues reports whether version also works for an input other than the probe. It keeps out a version with
// the probe's value hard-coded.
func (r *reviewer) servesOtherValues(
	ctx context.Context, version *skill.Skill, probe map[string]string, now verify.Verdict,
) bool {
	current := r.target.Skill
	// The second value is taken from the site's answer, so the version's author could not have known it in advance.
	if other, found := otherProbe(current, probe, now); found && !r.writes() {
		if theirs := r.run(ctx, current, other); theirs.Status == verify.Passed {
			if v, _, noWorse := r.compare(ctx, version, other, theirs); v.Code != verify.CodeNotOffered {
				return noWorse
			}
		}
	}
	// There is no second value to try. A wallet other than the publisher must then send the required inputs exactly as
	// the current version does.
	return r.Wallet == r.target.Publisher || !slices.ContainsFunc(required(current), func(in skill.Input) bool {
		return usesOf(version, in.Name) != usesOf(current, in.Name)
	})
}

// compare runs version, and then the current version again; first is the current version's earlier run. The two runs of
// the current version show which parts of the answer change by themselves.
func (r *reviewer) compare(
	ctx context.Context, version *skill.Skill, inputs map[string]string, first verify.Verdict,
) (v verify.Verdict, richer, noWorse bool) {
	v = r.run(ctx, version, inputs)
	if r.writes() {
		// Each run changes what the next one answers, so the read-back is the comparison.
		return v, len(verify.Fields(v.Answer)) > len(verify.Fields(first.Answer)), v.Status == verify.Passed
	}
	again := r.run(ctx, r.target.Skill, inputs)
	if !containsAll(v, first, again) {
		return v, false, false
	}
	if verify.NewBaseline(first.Answer, again.Answer).Same(v.Answer) {
		return v, false, true
	}
	// The answer has everything, but is not the same. Unless it has more fields or is a tenth longer, it has only been
	// reordered, and callers would notice that as a change for the worse.
	echo := echoesOf(version, r.target.Skill)
	ours, theirs := echo.removed(v).Answer, echo.removed(first).Answer
	richer = len(verify.Fields(ours)) > len(verify.Fields(theirs)) || len(ours) > len(theirs)*11/10
	return v, richer, richer
}

// otherProbe returns the probe with one required input replaced by another value from the answer in v.
func otherProbe(s *skill.Skill, probe map[string]string, v verify.Verdict) (map[string]string, bool) {
	for _, in := range required(s) {
		if values := verify.Harvest(in.Name, probe[in.Name], v.Answer); len(values) > 0 {
			other := maps.Clone(probe)
			other[in.Name] = values[0]
			return other, true
		}
	}
	return nil, false
}

// hasNeedlessStep reports whether s works without one of its steps. It also reports true if a step could not be tried,
// so that doubt leaves the listed version in place.
func (r *reviewer) hasNeedlessStep(ctx context.Context, s *skill.Skill, probe map[string]string) bool {
	for i := range len(s.Steps) - 1 {
		if needless, tried := r.stepIsNeedless(ctx, s, i, probe); needless || !tried {
			return true
		}
	}
	return false
}

// stepIsNeedless runs s without step i. tried is false if the market may not send the requests that are left.
func (r *reviewer) stepIsNeedless(
	ctx context.Context, s *skill.Skill, i int, probe map[string]string,
) (needless, tried bool) {
	if r.writes() {
		return false, false
	}
	shorter := withoutStep(s, i)
	if shorter.Validate() != nil {
		return false, true
	}
	first, without, again := r.run(ctx, s, probe), r.run(ctx, shorter, probe), r.run(ctx, s, probe)
	return containsAll(without, first, again), without.Code != verify.CodeNotOffered
}

// withoutStep returns s without step i, and without the parameters that carry values from that step.
func withoutStep(s *skill.Skill, i int) *skill.Skill {
	shorter := s.Clone()
	carries := func(pair skill.Pair) bool {
		return slices.ContainsFunc(template.Refs(pair.Value), func(ref template.Ref) bool {
			isNamed := func(b skill.Binding) bool { return b.Name == ref.Name }
			return ref.Scope == template.Bind && slices.ContainsFunc(s.Steps[i].Bind, isNamed)
		})
	}
	shorter.Steps = slices.Delete(shorter.Steps, i, i+1)
	for j := range shorter.Steps {
		for _, pairs := range pairsOf(&shorter.Steps[j]) {
			*pairs = slices.DeleteFunc(*pairs, carries)
		}
	}
	return shorter
}
