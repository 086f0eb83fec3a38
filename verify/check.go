package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify/readback"
)

const maxProbes = 3

// Check is Session.Check in a new session.
func (p *Prober) Check(ctx context.Context, s *skill.Skill, probes []map[string]string) Verdict {
	session := p.NewSession()
	session.isCheck = true
	return session.alone(ctx, func() Verdict { return session.Check(ctx, s, probes) })
}

// CheckAway is Check for a listed skill that has been moved to another installation.
func (p *Prober) CheckAway(ctx context.Context, s *skill.Skill, probes []map[string]string) Verdict {
	session := p.NewSession()
	session.isCheck, session.isAway = true, true
	return session.alone(ctx, func() Verdict { return session.Check(ctx, s, probes) })
}

// Check decides whether a listed skill still works with probes, for which the caller vouches.
// The record that a probe asks for may have been removed from the site, so one that passes is enough. Drift fails it.
func (session *Session) Check(ctx context.Context, s *skill.Skill, probes []map[string]string) Verdict {
	if len(probes) == 0 {
		probes = []map[string]string{nil}
	}
	var passed, failed, unknown []Verdict
	var answers []json.RawMessage
	var changedProbe map[string]string
	for _, inputs := range probes[:min(len(probes), maxProbes)] {
		session.Vouch(s, inputs)
		v := session.asSecond(ctx, s, inputs, session.Run(ctx, s, inputs))
		switch {
		case v.NoRead():
			return v
		case v.Status == Passed:
			answers = append(answers, v.Answer)
			if len(passed) == 0 && !readback.In(inputs) {
				answers = append(answers, session.checkHarvested(ctx, s, inputs, &v)...)
			}
			passed = append(passed, v)
		case v.Status == Inconclusive || v.Code == CodeEmpty:
			unknown = append(unknown, v.as(Inconclusive, v.Code, v.Reason))
		default:
			if failed = append(failed, v); len(failed) == 1 {
				changedProbe = inputs
			}
		}
		// Another probe is run only after a failure, or to look for a field that the records so far lack.
		if v.shouldStop() || len(passed) > 0 && len(Drift(s.Outcome, answers...)) == 0 {
			break
		}
	}
	if len(passed) > 0 {
		return passed[0].drifted(Drift(s.Outcome, answers...))
	}
	if len(failed) > 0 && failed[0].Code == replay.CodeChanged && len(s.Outcome.Fields) > 0 {
		// Replay gives no answer that has lost most of its fields, so ask again to name them.
		lenient := *s
		lenient.Outcome.Fields = nil
		if v := session.Run(ctx, &lenient, changedProbe); v.Status == Passed {
			return failed[0].drifted(Drift(s.Outcome, v.Answer))
		}
	}
	return slices.Concat(failed, unknown)[0]
}

// checkHarvested tries one value that the probe's run offered, if a page offers the request. It returns any answer.
func (session *Session) checkHarvested(
	ctx context.Context, s *skill.Skill, inputs map[string]string, probe *Verdict,
) []json.RawMessage {
	tested := DecidingInputs(s, inputs)
	candidates := probe.candidates(tested[:min(len(tested), maxTestedInputs)], inputs)
	if len(candidates) == 0 {
		return nil
	}
	v := session.Run(ctx, s, with(inputs, candidates[0].input.Name, candidates[0].value))
	if v.Status == Passed {
		return []json.RawMessage{v.Answer}
	}
	if v.Status == Failed {
		probe.Caveats = append(probe.Caveats, offersFailed)
	}
	return nil
}

func (v Verdict) drifted(changes []Change) Verdict {
	if len(changes) == 0 {
		return v
	}
	first := changes[0]
	reason := fmt.Sprintf("the answer has lost the field %s", first.Path)
	if first.Now != "" {
		reason = fmt.Sprintf("the field %s has changed from %s to %s", first.Path, first.Was, first.Now)
	}
	if len(changes) > 1 {
		reason += fmt.Sprintf(", and %d more changed", len(changes)-1)
	}
	v.Drift = changes
	return v.as(Failed, replay.CodeChanged, reason)
}
