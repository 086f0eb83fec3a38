package server

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Submissions takes the skills that wallets publish.
type Submissions interface {
	Publish(ctx context.Context, wallet chain.Address, request api.PublishRequest) (api.Submission, error)
	Submission(ctx context.Context, wallet chain.Address, id string) (api.Submission, error)
	Submissions(ctx context.Context, wallet chain.Address, cursor string) (api.Submissions, error)
	Withdraw(ctx context.Context, wallet chain.Address, id string) (api.Submission, error)
}

// Purges erases a contributor's own versions.
type Purges interface {
	ByContributor(ctx context.Context, wallet chain.Address, request api.PurgeRequest) (api.Purge, error)
}

func (s server) submissionRoutes() []route {
	return []route{
		signed("POST /v1/submissions", "publish", "Submit a skill, which the market then verifies.",
			func(ctx context.Context, by auth.Signer, in with[api.PublishRequest]) (api.Submission, error) {
				return s.Submissions.Publish(ctx, by.Wallet, in.Body)
			}).large(),
		signed("GET /v1/submissions", "listSubmissions", "The wallet's submissions.",
			func(ctx context.Context, by auth.Signer, in paged) (api.Submissions, error) {
				return s.Submissions.Submissions(ctx, by.Wallet, in.Cursor)
			}),
		signed("GET /v1/submissions/{id}", "getSubmission", "The state of one of the wallet's submissions.",
			onID(s.Submissions.Submission)),
		signed("DELETE /v1/submissions/{id}", "withdrawSubmission", "Take back a submission, pending or listed.",
			onID(s.Submissions.Withdraw)),
		signed("POST /v1/purges", "purge",
			"Erase the wallet's versions or submissions for good. Buyers keep their copies, so change any secret that was in them.",
			func(ctx context.Context, by auth.Signer, in with[api.PurgeRequest]) (api.Purge, error) {
				return s.Purges.ByContributor(ctx, by.Wallet, in.Body)
			}),
	}
}
