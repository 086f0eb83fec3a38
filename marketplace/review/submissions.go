package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Submission returns one of a wallet's own submissions.
func (svc *Service) Submission(ctx context.Context, wallet chain.Address, id string) (api.Submission, error) {
	found, err := svc.submissions(ctx, wallet, `s.id = $2`, id)
	if err != nil {
		return api.Submission{}, err
	}
	if len(found) == 0 {
		return api.Submission{}, errNoSubmission
	}
	return found[0], nil
}

var errNoSubmission = fault.NotFound.Errorf("this wallet has no such submission")

// Submissions returns a page of a wallet's submissions. The first page's cursor is empty.
func (svc *Service) Submissions(ctx context.Context, wallet chain.Address, cursor string) (api.Submissions, error) {
	found, err := svc.submissions(ctx, wallet,
		`($2 = '' OR (s.submitted_at, s.id) < (SELECT submitted_at, id FROM submissions WHERE id = $2 AND wallet = $1))`, cursor)
	page := paging.Of(found, func(last api.Submission) string { return last.ID })
	return api.Submissions{Submissions: page.Items, Next: page.Next}, err
}

func (svc *Service) submissions(ctx context.Context, wallet chain.Address, condition, id string) ([]api.Submission, error) {
	rows, _ := svc.DB.Query(ctx, `
		SELECT s.id, s.skill, s.state, s.reason, s.caveats, s.submitted_at, coalesce(s.version, 0), s.purged, s.source,
			(SELECT drift FROM skills WHERE id = s.skill AND s.state = 'listed')
		FROM submissions s WHERE s.wallet = $1 AND `+condition+` ORDER BY s.submitted_at DESC, s.id DESC LIMIT $3`,
		wallet.String(), id, paging.Limit)
	var listed []string
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (s api.Submission, err error) {
		var source []byte
		if err := row.Scan(&s.ID, &s.Skill, &s.State, &s.Reason, &s.Caveats, &s.SubmittedAt,
			&s.Version, &s.Purged, &source, &s.Drift); err != nil {
			return s, err
		}
		if s.State == api.SubmissionListed {
			listed = append(listed, s.Skill)
		}
		s.Drift, err = ownDrift(source, s.Drift)
		return s, err
	})
	if err != nil {
		return nil, fmt.Errorf("read submissions: %w", err)
	}
	listings, err := catalog.Listings(ctx, svc.DB, listed)
	for i, s := range found {
		at := slices.IndexFunc(listings, func(l api.Listing) bool { return l.ID == s.Skill })
		if at >= 0 && s.State == api.SubmissionListed {
			found[i].Listing = &listings[at]
		}
	}
	return found, err
}

// ownDrift keeps only the drifted fields that source itself declares. The names of fields that others contributed are
// part of what an install sells.
func ownDrift(source []byte, drift []string) ([]string, error) {
	if len(drift) == 0 {
		return nil, nil
	}
	s, err := skill.Parse(source)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(drift, func(path string) bool {
		return !slices.ContainsFunc(s.Outcome.Fields, func(f skill.Field) bool { return f.Path == path })
	}), nil
}
