package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// A BountyFit says whether a delivery's answers held the text that the requester expected.
type BountyFit string

// The fits of a delivery that has passed the market's check.
const (
	// FitMet means that every dummy's answer held its text. Only then is the worker paid if the requester never answers.
	FitMet BountyFit = "met"
	// FitMissed means that a hidden dummy's answer did not. The requester gets the skill only once the worker is paid.
	FitMissed BountyFit = "missed"
	// FitUnproven means that nothing was expected, or only text that every answer held.
	FitUnproven BountyFit = "unproven"
)

// Meaning is a sentence for people.
func (f BountyFit) Meaning() string {
	switch f {
	case FitMet:
		return "Every dummy's answer held the expected text."
	case FitMissed:
		return "A hidden dummy's answer lacked the expected text, so somebody must look before the worker is paid."
	default:
		return "No expected text shows that it does the task, so somebody must look before the worker is paid."
	}
}

// A Trial is the market's run of a delivery with one dummy.
type Trial struct {
	Inputs map[string]string `json:"inputs"`
	// Answer is the start of the result's JSON. It comes from the site, so treat it as untrusted text.
	Answer string `json:"answer"`
	// Expected is empty if the requester stated nothing.
	Expected string `json:"expected,omitempty"`
	// Held says that the whole result held Expected.
	Held bool `json:"held"`
}

// String is one line for people.
func (t Trial) String() string {
	inputs, _ := json.Marshal(t.Inputs) // A map of strings always marshals.
	switch {
	case t.Expected == "":
		return fmt.Sprintf("For %s it answered: %s", inputs, t.Answer)
	case t.Held:
		return fmt.Sprintf("For %s it answered, with the expected %q: %s", inputs, t.Expected, t.Answer)
	default:
		return fmt.Sprintf("For %s it answered, without the expected %q: %s", inputs, t.Expected, t.Answer)
	}
}

// Trials are those of one public dummy and the two hidden ones.
type Trials struct {
	Trials []Trial `json:"trials"`
}

// Trials shows the requester what a delivery answered in the market's check.
func (c Client) Trials(ctx context.Context, id string) (Trials, error) {
	return signed[Trials](ctx, c, http.MethodGet, bountyPath(id)+"/trials", nil)
}
