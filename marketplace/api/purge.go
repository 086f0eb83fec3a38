package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// PurgeWarning goes with every purge, and with every offer of one.
const PurgeWarning = "Copies that buyers already have cannot be called back. If it held a password, a key or any other secret, change that secret now."

// A PurgeRequest names what to erase from the market: one submission, or versions of one skill.
type PurgeRequest struct {
	// Submission is purged with any version that it became.
	Submission string `json:"submission,omitempty"`
	Skill      string `json:"skill,omitempty"`
	// Versions are Skill's. With none, all that the wallet has submitted for Skill is purged, listed or not.
	Versions []int `json:"versions,omitempty"`
	// DryRun only says what would be purged and kept.
	DryRun bool `json:"dry_run,omitempty"`
}

// A Purge says what was erased, and where some of the same content still is.
type Purge struct {
	DryRun bool   `json:"dry_run,omitempty"`
	Purged []Copy `json:"purged"`
	Kept   []Copy `json:"kept"`
	// Buyers is how many wallets bought a purged version or one before it, and so may have a copy.
	Buyers int `json:"buyers"`
	// Warning is PurgeWarning.
	Warning string `json:"warning"`
}

// A Copy is one place where the market has a skill's content: a version, a submission that
// never became a version, or a bounty's delivery.
type Copy struct {
	Skill      string `json:"skill"`
	Version    int    `json:"version,omitempty"`
	Submission string `json:"submission,omitempty"`
	Bounty     string `json:"bounty,omitempty"`
	// Contributor is the wallet that can purge it. So can an admin.
	Contributor string `json:"contributor"`
	// Holds names the parts of the purged content that a kept copy has too. It quotes no value.
	Holds []string `json:"holds,omitempty"`
}

// String names the copy for people.
func (c Copy) String() string {
	switch {
	case c.Bounty != "":
		return "The delivery of bounty " + c.Bounty
	case c.Version > 0:
		return fmt.Sprintf("Version %d of %s", c.Version, c.Skill)
	default:
		return fmt.Sprintf("Submission %s of %s", c.Submission, c.Skill)
	}
}

// Report is the purge in sentences. howToPurge is the reader's next step for a version or submission that was kept.
func (p Purge) Report(howToPurge func(Copy) string) []string {
	var lines []string
	for _, c := range p.Purged {
		if p.DryRun {
			lines = append(lines, c.String()+" would be purged.")
		} else {
			lines = append(lines, c.String()+" is purged.")
		}
	}
	for _, c := range p.Kept {
		if c.Bounty != "" {
			lines = append(lines, c.String()+" is kept, since its requester has paid and not yet fetched it. Purge again later, or ask the market's operator.")
		} else {
			lines = append(lines, fmt.Sprintf("%s still holds %s. %s", c, strings.Join(c.Holds, ", "), howToPurge(c)))
		}
	}
	return append(lines, fmt.Sprintf("Wallets that bought it: %d.", p.Buyers), p.Warning)
}

// Purge erases content that the wallet published, for good. Asking again does no harm.
func (c Client) Purge(ctx context.Context, request PurgeRequest) (Purge, error) {
	return signed[Purge](ctx, c, http.MethodPost, "/v1/purges", request)
}
