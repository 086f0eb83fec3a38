package agent

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// A Finding is what a validator made of a case.
type Finding struct {
	Bounty string `json:"bounty"`
	// Works is absent if the replay showed nothing either way, and no verdict was signed.
	Works  *bool  `json:"works,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Attest replays a disputed delivery as a guest, and signs what it saw.
func (a *Agent) Attest(ctx context.Context, market api.Client, c api.Case) (Finding, error) {
	finding := Finding{Bounty: c.Bounty}
	s, err := skill.Parse([]byte(c.Source.YAML))
	if err != nil {
		return finding, fmt.Errorf("read the skill of bounty %s: %w", c.Bounty, err)
	}
	v := guestProber(market.URL).Probe(ctx, s, c.Inputs)
	if finding.Reason = v.Reason; v.Status != verify.Passed && !blamesSkill(s, v) {
		return finding, ctx.Err()
	}
	works := v.Status == verify.Passed
	key, err := a.walletKey()
	if err != nil {
		return finding, err
	}
	signature, err := key.Sign([]byte(api.VerdictMessage(c.Bounty, s.Digest(), works)))
	if err == nil {
		_, err = market.Attest(ctx, c.Bounty, api.Attestation{Works: works, Signature: signature.String()})
	}
	if err != nil {
		return finding, fmt.Errorf("attest to bounty %s: %w", c.Bounty, err)
	}
	finding.Works = &works
	return finding, nil
}

// blamesSkill is false of whatever this machine, the moment or the input could explain. The
// input had an answer when the market ran it, and a requester can choose inputs that expire.
func blamesSkill(s *skill.Skill, v verify.Verdict) bool {
	inputInPath := slices.ContainsFunc(s.Steps, func(step skill.Step) bool { return len(template.Refs(step.Path)) > 0 })
	return v.Status == verify.Failed && (v.Code == replay.CodeChanged || v.Code == replay.CodeRedirect || v.Code == replay.CodeNotFound && !inputInPath)
}
