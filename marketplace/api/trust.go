package api

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Feedback is a buyer's report of whether a skill worked.
type Feedback struct {
	// Worked must be given.
	Worked *bool `json:"worked"`
	// Digest is the version that ran. Empty means the current one.
	Digest string `json:"digest,omitempty"`
	// Elsewhere says that it ran on another installation than its own site. The report then counts only for that
	// ProductVersion, which is empty if the installation shows none.
	Elsewhere      bool   `json:"elsewhere,omitempty"`
	ProductVersion string `json:"product_version,omitempty"`
}

// A FeedbackReceipt says what feedback did.
type FeedbackReceipt struct {
	Counted bool `json:"counted"`
	// Reason says why it was not counted.
	Reason      string  `json:"reason,omitempty"`
	Reliability float64 `json:"reliability"`
	// NextCheckAt is absent for a skill that the market cannot run.
	NextCheckAt *time.Time `json:"next_check_at,omitempty"`
}

// A MisfitReceipt says whether a misfit was counted, which it is once for each wallet and version.
type MisfitReceipt struct {
	Counted bool `json:"counted"`
}

// A Check is one run of a skill by the market.
type Check struct {
	Number  int `json:"number"`
	Version int `json:"version"`
	// Status is passed, failed or inconclusive.
	Status string `json:"status"`
	// Code and Reason say why it did not pass, and name no path or field.
	Code    string    `json:"code,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Drifted bool      `json:"drifted"`
	TookMS  float64   `json:"took_ms"`
	At      time.Time `json:"at"`
}

// Checks is a page of a skill's history, newest first.
type Checks struct {
	Checks []Check `json:"checks"`
	// Next is the cursor of the following page, and empty on the last.
	Next string `json:"next,omitempty"`
}

// A SkillHealth is a skill with what its latest checks found.
type SkillHealth struct {
	Listing
	// Failing counts failures in a row.
	Failing int `json:"failing"`
	// Moderated means that the operator chose its state.
	Moderated bool `json:"moderated"`
	// LastFailure is why its latest check did not pass.
	LastFailure string `json:"last_failure,omitempty"`
}

// A HealthPage is a page of skills, ordered by id.
type HealthPage struct {
	Skills []SkillHealth `json:"skills"`
	// Next is the cursor of the following page, and empty on the last.
	Next string `json:"next,omitempty"`
}

// A PageQuery asks for one page of checks, repairs or prices. The zero value asks for the first.
type PageQuery struct {
	// Cursor is the Next of the page before.
	Cursor string
	// Limit is at most 200.
	Limit int
}

func (q PageQuery) query() url.Values {
	return url.Values{"cursor": {q.Cursor}, "limit": {strconv.Itoa(q.Limit)}}
}

// Feedback reports on a skill that the wallet bought.
func (c Client) Feedback(ctx context.Context, id string, feedback Feedback) (FeedbackReceipt, error) {
	return signed[FeedbackReceipt](ctx, c, http.MethodPost, "/v1/skills/"+url.PathEscape(id)+"/feedback", feedback)
}

// Misfit says that a skill which the wallet bought was not what it asked for. It sends nothing but the id.
func (c Client) Misfit(ctx context.Context, id string) (MisfitReceipt, error) {
	return signed[MisfitReceipt](ctx, c, http.MethodPost, "/v1/skills/"+url.PathEscape(id)+"/misfit", nil)
}

// Checks returns the market's latest checks of a skill, for nothing.
func (c Client) Checks(ctx context.Context, id string, at PageQuery) (Checks, error) {
	return browse[Checks](ctx, c, "/v1/skills/"+url.PathEscape(id)+"/checks?"+at.query().Encode())
}

// Repairs returns the skills that are failing or have drifted, for nothing. An empty site means every site.
func (c Client) Repairs(ctx context.Context, site string, at PageQuery) (HealthPage, error) {
	query := at.query()
	query.Set("site", site)
	return browse[HealthPage](ctx, c, "/v1/repairs?"+query.Encode())
}
