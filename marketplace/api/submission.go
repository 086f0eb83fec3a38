package api

import "time"

// A PublishRequest offers a skill to the market.
type PublishRequest struct {
	YAML string `json:"yaml"`
	// Probe is a public example of the inputs, which the market runs.
	Probe map[string]string `json:"probe,omitempty"`
	// ErrorProbes are up to three changes to the probe that make the site give the skill's errors.
	ErrorProbes []map[string]string `json:"error_probes,omitempty"`
	// ReadBack lets the market verify a write on a proving ground.
	ReadBack *ReadBack `json:"read_back,omitempty"`
	// Replaces names the listed skill that this one repairs or improves, if its own id is another.
	Replaces string `json:"replaces,omitempty"`
	// Unverified asks for a listing even if the market cannot run the skill.
	Unverified bool `json:"unverified,omitempty"`
}

// A SubmissionState is where a submission stands.
type SubmissionState string

// The states of a submission.
const (
	SubmissionPending   SubmissionState = "pending"
	SubmissionListed    SubmissionState = "listed"
	SubmissionRejected  SubmissionState = "rejected"
	SubmissionWithdrawn SubmissionState = "withdrawn"
)

// A Submission is a published skill on its way into the catalogue.
type Submission struct {
	ID string `json:"id"`
	// Skill is the id that it is listed under, which differs from its own id if it became a version of another skill.
	Skill       string          `json:"skill"`
	State       SubmissionState `json:"state"`
	Reason      string          `json:"reason,omitempty"`
	Caveats     []string        `json:"caveats,omitempty"`
	SubmittedAt time.Time       `json:"submitted_at"`
	// Version is the one that it became, if any.
	Version int `json:"version,omitempty"`
	// Purged is set once its content has been erased.
	Purged bool `json:"purged,omitempty"`
	// Listing is set once it is listed.
	Listing *Listing `json:"listing,omitempty"`
	// Drift names the fields of the submission that the site's answer has since lost or changed.
	Drift []string `json:"drift,omitempty"`
}

// Submissions are a page of a wallet's submissions, newest first.
type Submissions struct {
	Submissions []Submission `json:"submissions"`
	// Next is the cursor of the following page, if there is one.
	Next string `json:"next,omitempty"`
}

// A Version is one accepted state of a skill. It changes only by being purged.
type Version struct {
	Number      int       `json:"number"`
	Digest      string    `json:"digest"`
	Contributor string    `json:"contributor"`
	Repair      bool      `json:"repair"`
	Withdrawn   bool      `json:"withdrawn"`
	CreatedAt   time.Time `json:"created_at"`
	// Purged is set once its content has been erased. It then has no digest and no changes.
	Purged bool `json:"purged,omitempty"`
	// HeldBy are the versions that still hold some of a purged one's content.
	HeldBy []int `json:"held_by,omitempty"`
	// Changes are from the version before.
	Changes []Change `json:"changes"`
	// Hidden counts the changes that the caller may not see, having neither bought nor submitted them.
	Hidden int `json:"hidden"`
}

// A Change is a line of a route's facts that a version added or removed.
type Change struct {
	Route string `json:"route"`
	Added bool   `json:"added"`
	Line  string `json:"line"`
}

// Versions are a skill's history, newest first.
type Versions struct {
	Versions []Version `json:"versions"`
	// Next is the cursor of the following page, if there is one.
	Next string `json:"next,omitempty"`
}
