package trust

import (
	"context"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/products"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// Installations finds where a skill that is filed under a product can be checked.
type Installations interface {
	Home(ctx context.Context, filed *skill.Skill) products.Installation
	Others(ctx context.Context, filed *skill.Skill, probes []map[string]string) ([]products.Installation, error)
}

// checkInstallations checks a filed skill on its product's other grounds. atHome is the verdict on its own site. It
// returns the conclusive checks, and the verdict for the skill's history. That is atHome, unless the site is delisted.
func (s *Service) checkInstallations(
	ctx context.Context, filed *skill.Skill, probes []map[string]string, atHome verify.Verdict,
) (checks []products.Check, verdict verify.Verdict) {
	if atHome.Status != verify.Inconclusive {
		checks = append(checks, products.Check{On: s.Installations.Home(ctx, filed), Passed: atHome.Status == verify.Passed})
	}
	if atHome.NoRead() || atHome.Code == verify.CodeBusy {
		return checks, atHome
	}
	others, err := s.Installations.Others(ctx, filed, probes)
	if err != nil {
		s.Logger.WarnContext(ctx, "a skill was checked on its own site alone", "skill", filed.ID, "error", err)
	}
	verdict = atHome
	for _, other := range others {
		v := s.Checker.CheckAway(ctx, other.Skill, probes)
		if ctx.Err() != nil || !saysOfVersion(filed, v) {
			continue
		}
		checks = append(checks, products.Check{On: other, Passed: v.Status == verify.Passed})
		if atHome.Code == verify.CodeDelisted && verdict.Status != verify.Passed {
			verdict = v
		}
	}
	return checks, verdict
}

// saysOfVersion reports whether a verdict on another installation says anything of the product's version there. The probe
// names a record of the skill's own site, which the other may lack, and a ground that is down shows nothing either.
func saysOfVersion(s *skill.Skill, v verify.Verdict) bool {
	namesRecord := slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Required })
	isChanged := v.Code == replay.CodeChanged || v.Code == replay.CodeNotFound && !namesRecord
	return v.Status == verify.Passed || v.Status == verify.Failed && isChanged
}

func (e *edit) addInstallationChecks(ctx context.Context, checks []products.Check) error {
	if err := products.RecordChecks(ctx, e.tx, e.ID, e.Version, checks, e.now, e.policy.Trust.StaleAfter()); err != nil {
		return err
	}
	return e.ReadWorksElsewhere(ctx)
}
