package server

import (
	"context"
	"encoding/json"

	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

const lookAtTheDelivery = "Nothing was paid. If this is what the intent asked for, " +
	"call bounty_accept with this bounty, your inputs and fits. " +
	"If not, call bounty_reject, and do the task with browse_open."

// requesterTools decide on the deliveries of bounties that run has posted.
type requesterTools struct {
	markets   *markets.Gateway
	requester *commission.Requester
	results   *results
}

type acceptInput struct {
	bountyInput
	Inputs inputValues `json:"inputs" jsonschema:"The real values. They go only to the site."`
	Fits   bool        `json:"fits,omitempty" jsonschema:"You have seen the delivery's answer, and it is what was asked for."`
}

type acceptOutput struct {
	Status replay.Status   `json:"status"`
	Code   replay.Code     `json:"code,omitempty"`
	Reason string          `json:"reason,omitempty"`
	Answer json.RawMessage `json:"result,omitempty"`
	position
	Trials    []api.Trial     `json:"trials,omitempty"`
	Skill     string          `json:"skill,omitempty"`
	State     api.BountyState `json:"bounty_state"`
	Next      string          `json:"next,omitempty"`
	Untrusted string          `json:"untrusted"`
}

type rejectOutput struct {
	Paid  usdc.Amount     `json:"paid"`
	State api.BountyState `json:"bounty_state"`
}

func (s requesterTools) acceptBounty(ctx context.Context, in acceptInput) (out acceptOutput, err error) {
	var c commission.Collection
	err = s.onOwnBounty(ctx, in.bountyInput, func(market api.Client, b api.Bounty) (err error) {
		c, err = s.requester.Collect(ctx, market, b.ID,
			commission.Collect{Call: replay.Call{Inputs: in.Inputs.text()}, Fits: in.Fits})
		return err
	})
	if err != nil {
		return out, err
	}
	first, _ := s.results.open(c.Result.Result)
	out = acceptOutput{
		Status: c.Status, Code: c.Code, Reason: c.Reason, Answer: first.Value, position: first.position,
		Trials: c.Trials, Skill: c.Skill, State: c.Bounty.State, Next: wording.Text(c.Next), Untrusted: untrusted,
	}
	if c.Code == commission.CodeFitUnconfirmed {
		out.Next = lookAtTheDelivery
	}
	return out, nil
}

func (s requesterTools) rejectBounty(ctx context.Context, in bountyInput) (out rejectOutput, err error) {
	err = s.onOwnBounty(ctx, in, func(market api.Client, b api.Bounty) (err error) {
		if out.Paid, err = commission.Reject(ctx, market, b); err != nil {
			return err
		}
		after, err := market.Bounty(ctx, b.ID)
		out.State = after.State
		return err
	})
	return out, err
}

func (s requesterTools) onOwnBounty(ctx context.Context, in bountyInput, decide func(api.Client, api.Bounty) error) error {
	return s.markets.AtDefault(ctx, func(market api.Client) error {
		b, err := s.requester.WithinFeeSetting(ctx, market, in.Bounty)
		if err != nil {
			return err
		}
		return decide(market, b)
	})
}
