package server

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Board lists bounties.
type Board interface {
	List(ctx context.Context, q api.BountyQuery) (api.Bounties, error)
	Own(ctx context.Context, wallet chain.Address, q api.BountyQuery) (api.Bounties, error)
	History(ctx context.Context, id string) (api.BountyHistory, error)
}

// Requesters are the free steps of the wallet that posted a bounty.
type Requesters interface {
	Cancel(ctx context.Context, wallet chain.Address, id string) (api.Bounty, error)
	Delivered(ctx context.Context, wallet chain.Address, id string, reads int) (api.Source, error)
	Trials(ctx context.Context, wallet chain.Address, id string) (api.Trials, error)
	Accept(ctx context.Context, wallet chain.Address, id string) (api.Bounty, error)
}

// Workers are the steps of the wallet that works on a bounty.
type Workers interface {
	TakeLease(ctx context.Context, wallet chain.Address, id string) (api.Lease, error)
	Lease(ctx context.Context, wallet chain.Address, id string) (api.Lease, error)
	ReleaseLease(ctx context.Context, wallet chain.Address, id string) (api.Lease, error)
	Deliver(ctx context.Context, wallet chain.Address, id string, delivery api.Delivery) (api.Lease, error)
}

// Validators are the free steps of a wallet that judges disputes.
type Validators interface {
	Poll(ctx context.Context, wallet chain.Address, reads int) (api.Validator, error)
	Unstake(ctx context.Context, wallet chain.Address) (api.Validator, error)
	Attest(ctx context.Context, wallet chain.Address, id string, verdict api.Attestation) (api.Bounty, error)
}

type bountyQuery struct {
	State  api.BountyState `query:"state"`
	Site   string          `query:"site"`
	Cursor string          `query:"cursor"`
}

func (s server) bountyRoutes() []route {
	return []route{
		sold("POST /v1/bounties", "postBounty", "Post a bounty. Its fee waits in escrow.",
			s.Offers.Bounty, bountyRequest).taking(byWallet).large(),
		free("GET /v1/bounties", "listBounties", "The board.",
			func(ctx context.Context, in bountyQuery) (api.Bounties, error) {
				return s.Board.List(ctx, api.BountyQuery(in))
			}),
		signed("GET /v1/account/bounties", "listOwnBounties", "The bounties that the wallet posted or worked on.",
			func(ctx context.Context, by auth.Signer, in bountyQuery) (api.Bounties, error) {
				return s.Board.Own(ctx, by.Wallet, api.BountyQuery(in))
			}),
		free("GET /v1/bounties/{id}", "getBounty", "A bounty with its history.",
			func(ctx context.Context, in byID) (api.BountyHistory, error) {
				return s.Board.History(ctx, in.ID)
			}),
		signed("POST /v1/bounties/{id}/cancellation", "cancelBounty", "Cancel a bounty that has no delivery.",
			onID(s.Requesters.Cancel)),
		signed("POST /v1/bounties/{id}/lease", "takeLease", "Take a bounty's lease.", onID(s.Workers.TakeLease)),
		signed("GET /v1/bounties/{id}/lease", "getLease", "The wallet's latest lease of a bounty.", onID(s.Workers.Lease)),
		signed("DELETE /v1/bounties/{id}/lease", "releaseLease", "Give a lease up.", onID(s.Workers.ReleaseLease)),
		signed("POST /v1/bounties/{id}/delivery", "deliver", "Deliver a skill under the wallet's lease.",
			func(ctx context.Context, by auth.Signer, in idWith[api.Delivery]) (api.Lease, error) {
				return s.Workers.Deliver(ctx, by.Wallet, in.ID, in.Body)
			}).large(),
		signed("GET /v1/bounties/{id}/delivery", "getDelivery", "The delivered skill, for the requester.",
			func(ctx context.Context, by auth.Signer, in readerByID) (api.Source, error) {
				return s.Requesters.Delivered(ctx, by.Wallet, in.ID, in.Format.number())
			}),
		signed("GET /v1/bounties/{id}/trials", "getTrials",
			"What the delivery answered in the market's check, for the requester.", onID(s.Requesters.Trials)),
		signed("POST /v1/bounties/{id}/acceptance", "acceptDelivery",
			"Say that the delivery does the task, and release the fee to the worker.", onID(s.Requesters.Accept)),
		sold("POST /v1/bounties/{id}/rejection", "rejectDelivery", "Pay for validators to judge a delivery.",
			s.Offers.Rejection, theID).taking(byWallet),
	}
}

func (s server) validatorRoutes() []route {
	return []route{
		signed("GET /v1/validator", "getValidator", "The wallet's stake, and the cases that wait for its verdict.",
			func(ctx context.Context, by auth.Signer, in reader) (api.Validator, error) {
				return s.Validators.Poll(ctx, by.Wallet, in.Format.number())
			}),
		sold("POST /v1/validator/stake", "stake", "Add to the wallet's stake.",
			s.Offers.Stake, stakeRequest).taking(byWallet),
		signed("DELETE /v1/validator/stake", "unstake", "Ask for the stake back, which comes after a delay.",
			func(ctx context.Context, by auth.Signer, _ nothing) (api.Validator, error) {
				return s.Validators.Unstake(ctx, by.Wallet)
			}),
		signed("POST /v1/bounties/{id}/verdicts", "attest", "Give a signed verdict on a dispute.",
			func(ctx context.Context, by auth.Signer, in idWith[api.Attestation]) (api.Bounty, error) {
				judged, err := s.Validators.Attest(ctx, by.Wallet, in.ID, in.Body)
				if errors.Is(err, bounty.ErrNotLookedAt) {
					err = fault.WithAdvice(err, ": look at it with `wayfare validator judge "+in.ID+"`")
				}
				return judged, err
			}),
	}
}
