package bounty

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/verify/expect"
)

// A Signer signs messages as the agent's wallet.
type Signer interface {
	Sign(ctx context.Context, message string) (signature string, err error)
}

// A Validator judges disputed deliveries.
type Validator struct {
	signer Signer
}

// NewValidator returns a Validator. It reads and writes nothing.
func NewValidator(signer Signer) *Validator {
	return &Validator{signer: signer}
}

// A Finding is what a validator made of a case.
type Finding struct {
	Bounty string `json:"bounty"`
	// Works is absent if the replay showed nothing either way, and no verdict was signed.
	Works  *bool  `json:"works,omitempty"`
	Reason string `json:"reason,omitempty"`
	// NeedsLook is set if the skill has an answer, and no expected text shows that it is the right one.
	NeedsLook bool `json:"needs_look,omitempty"`
	// Answer is the replay's, if it had one.
	Answer json.RawMessage `json:"answer,omitempty"`
}

// ReplayCase runs a disputed delivery as a guest, and says what that shows. It signs nothing.
func ReplayCase(ctx context.Context, market string, c api.Case) (Finding, error) {
	s, err := caseSkill(c)
	if err != nil {
		return Finding{Bounty: c.Bounty}, err
	}
	v := guestProber(market).Probe(ctx, s, c.Inputs)
	finding := Finding{Bounty: c.Bounty, Reason: v.Reason, Answer: v.Answer}
	switch {
	case blamesSkill(s, v):
		finding.Works = new(false)
	case v.Status != verify.Passed:
	case c.Fit == api.FitMet && expect.Holds(v.Answer, c.Expected):
		finding.Works = new(true)
	default:
		// A missing text does not fail the skill: the requester chose it, and it may be wrong or out of date.
		finding.NeedsLook, finding.Reason = true, "it has an answer, but no expected text shows that it is the right one"
	}
	return finding, ctx.Err()
}

func caseSkill(c api.Case) (*skill.Skill, error) {
	s, err := skill.Parse([]byte(c.Source.YAML))
	if err != nil {
		return nil, fmt.Errorf("read the skill of bounty %s: %w", c.Bounty, err)
	}
	return s, nil
}

// Attest replays a disputed delivery, and signs a verdict if the replay alone gives one.
func (val *Validator) Attest(ctx context.Context, market api.Client, c api.Case) (Finding, error) {
	finding, err := ReplayCase(ctx, market.URL, c)
	if err == nil && finding.Works != nil {
		err = val.SignVerdict(ctx, market, c, api.Attestation{Works: *finding.Works})
	}
	if finding.Answer = nil; err != nil {
		finding.Works = nil
	}
	return finding, err
}

// SignVerdict signs a verdict on a case with the wallet's key, and gives it to the market.
func (val *Validator) SignVerdict(ctx context.Context, market api.Client, c api.Case, verdict api.Attestation) error {
	s, err := caseSkill(c)
	if err != nil {
		return err
	}
	message := api.VerdictMessage(c.Bounty, s.Digest(), verdict.Works)
	if verdict.Signature, err = val.signer.Sign(ctx, message); err != nil {
		return err
	}
	_, err = market.AsValidator().Attest(ctx, c.Bounty, verdict)
	if err != nil {
		return fmt.Errorf("attest to bounty %s: %w", c.Bounty, err)
	}
	return nil
}

// blamesSkill reports whether a failed replay shows that the skill is broken. A failure that this machine, a passing
// fault or the input could explain does not. For example, a 404 on a path that holds an input may only mean that the
// record has expired since the market ran it, and a requester could choose such inputs on purpose.
func blamesSkill(s *skill.Skill, v verify.Verdict) bool {
	inputInPath := slices.ContainsFunc(s.Steps, func(step skill.Step) bool { return len(template.Refs(step.Path)) > 0 })
	routeIsGone := v.Code == replay.CodeNotFound && !inputInPath
	siteChanged := v.Code == replay.CodeChanged || v.Code == replay.CodeRedirect || routeIsGone
	return v.Status == verify.Failed && siteChanged
}

// Attestations is what a validator has made of its cases so far.
type Attestations struct {
	// Signed are the findings for which a verdict was signed.
	Signed []Finding `json:"verdicts"`
	// ToJudge holds the bounties whose answers the person must judge. Those are not replayed again.
	ToJudge []string `json:"to_judge,omitempty"`
}

// AttestCases attests each case that waits for the validator, adds it to done, and reports each finding.
func (val *Validator) AttestCases(ctx context.Context, market api.Client, done *Attestations, report func(Finding)) error {
	own, err := market.AsValidator().Validator(ctx)
	for _, c := range own.Cases {
		if slices.Contains(done.ToJudge, c.Bounty) {
			continue
		}
		finding, failure := val.Attest(ctx, market, c)
		if err = errors.Join(err, failure); finding.Works != nil {
			done.Signed = append(done.Signed, finding)
		}
		if finding.NeedsLook {
			done.ToJudge = append(done.ToJudge, c.Bounty)
		}
		report(finding)
	}
	return err
}
