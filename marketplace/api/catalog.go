package api

import (
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/skill"
)

// A Listing is what anybody may know of a skill. It leaves out what an install
// sells: paths, wire names and bindings.
type Listing struct {
	ID          string        `json:"id"`
	Site        string        `json:"site"`
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Inputs      []skill.Input `json:"inputs"`
	Digest      string        `json:"digest"`
	Writes      bool          `json:"writes"`
	NeedsLogin  bool          `json:"needs_login"`
	Reliability float64       `json:"reliability"`
	VerifiedAt  *time.Time    `json:"verified_at,omitempty"`
	Price       usdc.Amount   `json:"price"`
	// Rediscovery is the market's estimate of what doing without the skill costs.
	Rediscovery usdc.Amount `json:"rediscovery"`
}

// A SearchRequest says what the caller wants done. It never carries inputs.
type SearchRequest struct {
	Query string `json:"query"`
	// Site, if set, keeps the results to that site.
	Site string `json:"site,omitempty"`
	// Limit is at most 50; the default is 10.
	Limit int `json:"limit,omitempty"`
}

// SearchResults are the skills above the relevance floor, best first.
type SearchResults struct {
	Results []Result `json:"results"`
	// Lexical is set when the embedding model was down, so that only words were matched.
	Lexical bool `json:"lexical,omitempty"`
}

// A Result is one skill that a search found.
type Result struct {
	Listing
	Score Score `json:"score"`
	// Owned is set if the wallet that paid for the search may fetch the skill for nothing.
	Owned bool `json:"owned"`
}

// A Score is a rank and its parts, each from 0 to 1.
type Score struct {
	Total        float64 `json:"total"`
	Similarity   float64 `json:"similarity"`
	Reliability  float64 `json:"reliability"`
	Freshness    float64 `json:"freshness"`
	Verification float64 `json:"verification"`
}

// A Source is a skill's current version, as skill.Parse reads it.
type Source struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	YAML   string `json:"yaml"`
}

// A PublishRequest offers a skill to the market.
type PublishRequest struct {
	YAML string `json:"yaml"`
	// Probe is a public example of the inputs, which the market runs.
	Probe map[string]string `json:"probe,omitempty"`
}

// A SubmissionState is where a submission stands.
type SubmissionState string

// The states of a submission.
const (
	SubmissionPending  SubmissionState = "pending"
	SubmissionListed   SubmissionState = "listed"
	SubmissionRejected SubmissionState = "rejected"
)

// A Submission is a published skill on its way into the catalogue.
type Submission struct {
	ID     string          `json:"id"`
	Skill  string          `json:"skill"`
	State  SubmissionState `json:"state"`
	Reason string          `json:"reason,omitempty"`
	// Listing is set once it is listed.
	Listing *Listing `json:"listing,omitempty"`
}
