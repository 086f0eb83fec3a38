package server

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

type bountyQuery struct {
	State  api.BountyState `query:"state"`
	Site   string          `query:"site"`
	Cursor string          `query:"cursor"`
}

func (s server) bountyRoutes() []route {
	return []route{
		sold("POST /v1/bounties", "postBounty", "Post a bounty. Its fee waits in escrow.",
			func(ctx context.Context, in with[api.BountyRequest]) (gate.Price, error) {
				return gate.Price{Amount: in.Body.Fee, Description: "A bounty's fee, held in escrow"}, s.Bounties.Requesters.Vet(ctx, in.Body)
			},
			func(ctx context.Context, purchase gate.Purchase, in with[api.BountyRequest]) (api.Bounty, sales.Sale, error) {
				return s.Bounties.Requesters.Post(ctx, purchase, in.Body)
			}).taking(byWallet).large(),
		free("GET /v1/bounties", "listBounties", "The board.",
			func(ctx context.Context, in bountyQuery) (api.Bounties, error) {
				return s.Bounties.Board.Board(ctx, api.BountyQuery(in))
			}),
		signed("GET /v1/account/bounties", "listOwnBounties", "The bounties that the wallet posted or worked on.",
			func(ctx context.Context, by checkout.Signer, in bountyQuery) (api.Bounties, error) {
				return s.Bounties.Board.Own(ctx, by.Wallet, api.BountyQuery(in))
			}),
		free("GET /v1/bounties/{id}", "getBounty", "A bounty with its history.",
			func(ctx context.Context, in byID) (api.BountyHistory, error) {
				return s.Bounties.Board.History(ctx, in.ID)
			}),
		signed("POST /v1/bounties/{id}/cancellation", "cancelBounty", "Cancel a bounty that has no delivery.", onID(s.Bounties.Requesters.Cancel)),
		signed("POST /v1/bounties/{id}/lease", "takeLease", "Take a bounty's lease.", onID(s.Bounties.Workers.TakeLease)),
		signed("GET /v1/bounties/{id}/lease", "getLease", "The wallet's latest lease of a bounty.", onID(s.Bounties.Workers.Lease)),
		signed("DELETE /v1/bounties/{id}/lease", "releaseLease", "Give a lease up.", onID(s.Bounties.Workers.ReleaseLease)),
		signed("POST /v1/bounties/{id}/delivery", "deliver", "Deliver a skill under the wallet's lease.",
			func(ctx context.Context, by checkout.Signer, in idWith[api.Delivery]) (api.Lease, error) {
				return s.Bounties.Workers.Deliver(ctx, by.Wallet, in.ID, in.Body)
			}).large(),
		signed("GET /v1/bounties/{id}/delivery", "getDelivery", "The delivered skill, for the requester.", onID(s.Bounties.Requesters.Delivered)),
		signed("GET /v1/bounties/{id}/trials", "getTrials", "What the delivery answered in the market's check, for the requester.", onID(s.Bounties.Requesters.Trials)),
		signed("POST /v1/bounties/{id}/acceptance", "acceptDelivery", "Say that the delivery does the task, and release the fee to the worker.", onID(s.Bounties.Requesters.Accept)),
		sold("POST /v1/bounties/{id}/rejection", "rejectDelivery", "Pay for validators to judge a delivery.",
			func(ctx context.Context, in byID) (gate.Price, error) {
				fee, err := s.Bounties.Requesters.RejectionFee(ctx, in.ID)
				return gate.Price{Amount: fee, Description: "Have validators judge a delivery"}, err
			},
			func(ctx context.Context, purchase gate.Purchase, in byID) (api.Rejection, sales.Sale, error) {
				sale, err := s.Bounties.Requesters.Reject(ctx, purchase, in.ID)
				return api.Rejection{Bounty: in.ID, Paid: purchase.Amount}, sale, err
			}).taking(byWallet),
	}
}

func (s server) validatorRoutes() []route {
	return []route{
		signed("GET /v1/validator", "getValidator", "The wallet's stake, and the cases that wait for its verdict.",
			func(ctx context.Context, by checkout.Signer, _ nothing) (api.Validator, error) {
				return s.Bounties.Validators.Validator(ctx, by.Wallet)
			}),
		sold("POST /v1/validator/stake", "stake", "Add to the wallet's stake.",
			func(ctx context.Context, in with[api.Stake]) (gate.Price, error) {
				return gate.Price{Amount: in.Body.Amount, Description: "Add to this wallet's stake as a validator"}, s.Bounties.Validators.VetStake(ctx, in.Body.Amount)
			},
			func(_ context.Context, purchase gate.Purchase, _ with[api.Stake]) (api.Stake, sales.Sale, error) {
				return api.Stake{Amount: purchase.Amount}, bounty.Stake(purchase), nil
			}).taking(byWallet),
		signed("DELETE /v1/validator/stake", "unstake", "Ask for the stake back, which comes after a delay.",
			func(ctx context.Context, by checkout.Signer, _ nothing) (api.Validator, error) {
				return s.Bounties.Validators.Unstake(ctx, by.Wallet)
			}),
		signed("POST /v1/bounties/{id}/verdicts", "attest", "Give a signed verdict on a dispute.",
			func(ctx context.Context, by checkout.Signer, in idWith[api.Attestation]) (api.Bounty, error) {
				return s.Bounties.Validators.Attest(ctx, by.Wallet, in.ID, in.Body)
			}),
	}
}
