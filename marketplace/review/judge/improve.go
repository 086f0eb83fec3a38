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

// improve accepts next if it does all that the current version does, which has just answered probe, and more.
func (r *reviewer) improve(ctx context.Context, next *skill.Skill, probe map[string]string, now verify.Verdict) Decision {
	current, stranger := r.target.Skill, r.Wallet != r.target.Publisher
	if !stranger && areTwoTasks(current, next) {
		// Two tasks may well give one answer to a probe. A stranger's constants are never taken.
		return reject(anotherTask+", and a probe that they answer differently", current.ID)
	}
	combine := merge
	if stranger && slices.Equal(routeKeys(current), routeKeys(next)) {
		combine = graft
	}
	version := combine(current, next)
	v, richer, refusal := r.measureUp(ctx, version, probe, now)
	if refusal != nil {
		return *refusal
	}
	next = withoutFields(next, verify.Drift(next.Outcome, v.Answer))
	version.Outcome.Fields = union(current.Outcome.Fields, next.Outcome.Fields)
	additions := r.additions(ctx, current, version, probe)
	if lean := withoutUnconfirmed(next, version, additions); stranger && lean.Digest() != next.Digest() {
		version = combine(current, lean)
		version.Outcome.Fields = union(current.Outcome.Fields, lean.Outcome.Fields)
		if v, richer, refusal = r.measureUp(ctx, version, probe, now); refusal != nil {
			return *refusal
		}
	}
	// Another way to the same answer helps nobody.
	better := richer || len(version.Requests()) < len(current.Requests()) || !stranger && version.Digest() != current.Digest() ||
		slices.ContainsFunc(additions, func(a Addition) bool { return len(a.Confirmed) > 0 })
	if !better {
		return reject(addsNothing+" that the market could confirm; give a new input an example in the probe", current.ID)
	}
	return Decision{Version: version, Pass: passOf(v, probe), Additions: heldBy(version, additions)}
}

// measureUp returns a refusal if version is in any way worse than the current one.
func (r *reviewer) measureUp(ctx context.Context, version *skill.Skill, probe map[string]string, now verify.Verdict) (v verify.Verdict, richer bool, refusal *Decision) {
	current := r.target.Skill
	for _, in := range current.Inputs {
		// No probe sets an optional input, so only its place shows that it still works.
		if !takes(version, in.Name) || !in.Required && wiring(version, in.Name) != wiring(current, in.Name) {
			return v, false, new(reject("it does not send the input %q as %s does", in.Name, current.ID))
		}
	}
	switch {
	case slices.ContainsFunc(version.Origins(), func(origin string) bool { return !slices.Contains(current.Origins(), origin) }):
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

// servesOtherValues keeps out a version that knows only the probe.
func (r *reviewer) servesOtherValues(ctx context.Context, version *skill.Skill, probe map[string]string, now verify.Verdict) bool {
	current := r.target.Skill
	// Its author may know the probe, but not which other value the site will offer.
	if other, found := otherProbe(current, probe, now); found {
		if theirs := r.run(ctx, current, other); theirs.Status == verify.Passed {
			if v, _, noWorse := r.compare(ctx, version, other, theirs); v.Code != verify.CodeNotOffered {
				return noWorse
			}
		}
	}
	// With no second value to try, a stranger must leave the inputs where they are known to work.
	return r.Wallet == r.target.Publisher || !slices.ContainsFunc(required(current), func(in skill.Input) bool {
		return wiring(version, in.Name) != wiring(current, in.Name)
	})
}

// compare runs version between two runs of the current one, of which first has been made.
func (r *reviewer) compare(ctx context.Context, version *skill.Skill, inputs map[string]string, first verify.Verdict) (v verify.Verdict, richer, noWorse bool) {
	v = r.run(ctx, version, inputs)
	again := r.run(ctx, r.target.Skill, inputs)
	if !holds(v, first, again) {
		return v, false, false
	}
	if verify.NewBaseline(first.Answer, again.Answer).Same(v.Answer) {
		return v, false, true
	}
	// Anything else is the same answer in another order, which callers would notice.
	echo := echoesOf(version, r.target.Skill)
	ours, theirs := echo.removed(v).Answer, echo.removed(first).Answer
	richer = len(verify.Fields(ours)) > len(verify.Fields(theirs)) || len(ours) > len(theirs)*11/10
	return v, richer, richer
}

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

// hasNeedlessStep is true in doubt, which leaves the listed version in place.
func (r *reviewer) hasNeedlessStep(ctx context.Context, s *skill.Skill, probe map[string]string) bool {
	for i := range len(s.Steps) - 1 {
		if needless, tried := r.stepIsNeedless(ctx, s, i, probe); needless || !tried {
			return true
		}
	}
	return false
}

// stepIsNeedless has not tried if the skill without the step makes a request that the market may not send.
func (r *reviewer) stepIsNeedless(ctx context.Context, s *skill.Skill, i int, probe map[string]string) (needless, tried bool) {
	shorter := withoutStep(s, i)
	if shorter.Validate() != nil {
		return false, true
	}
	first, without, again := r.run(ctx, s, probe), r.run(ctx, shorter, probe), r.run(ctx, s, probe)
	return holds(without, first, again), without.Code != verify.CodeNotOffered
}

// withoutStep also drops the parameters that carry what the step bound.
func withoutStep(s *skill.Skill, i int) *skill.Skill {
	shorter := s.Clone()
	carries := func(pair skill.Pair) bool {
		return slices.ContainsFunc(template.Refs(pair.Value), func(ref template.Ref) bool {
			return ref.Scope == template.Bind && slices.ContainsFunc(s.Steps[i].Bind, func(b skill.Binding) bool { return b.Name == ref.Name })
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
