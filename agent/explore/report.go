package explore

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// A Report is what exploring a site gave.
type Report struct {
	URL string `json:"url"`
	// Pages counts the requests that were taken from the budget.
	Pages int `json:"pages"`
	// Stopped is empty if there was nothing left to explore.
	Stopped    Stop         `json:"stopped,omitempty"`
	Skills     []Found      `json:"skills"`
	PassedOver []PassedOver `json:"passed_over"`
}

// A Stop is why exploring ended early.
type Stop string

// The stops.
const (
	StoppedByBudget    Stop = "budget"
	StoppedByCaller    Stop = "cancelled"
	StoppedByChallenge Stop = "challenge"
	StoppedByRateLimit Stop = "rate_limited"
)

// A Kind is what a skill does.
type Kind string

// The kinds.
const (
	Search Kind = "search"
	Filter Kind = "filter"
	List   Kind = "list"
	Detail Kind = "detail"
)

// Found is an installed skill.
type Found struct {
	ID          string `json:"id"`
	Kind        Kind   `json:"kind"`
	Description string `json:"description"`
	// Route is the page's address, with {name} for each input.
	Route string `json:"route"`
	// Probe holds inputs that had an answer.
	Probe map[string]string  `json:"probe"`
	Proof skill.ProofVerdict `json:"proof"`
	// New is false if an earlier run had installed it.
	New bool `json:"new"`
	// Published is set if the market had listed it before this run.
	Published bool `json:"published,omitempty"`
	// Unsettled names the values that publishing would ask about. Only a private host's skills have any.
	Unsettled []string `json:"unsettled,omitempty"`
}

// PassedOver is something that gave no skill.
type PassedOver struct {
	// What is a route, with * for each part that varies.
	What   string `json:"what"`
	Code   Code   `json:"code"`
	Reason string `json:"reason"`
}

// A Code is the kind of reason for passing something over.
type Code string

// The codes.
const (
	CodeRobots     Code = "robots"
	CodeMayWrite   Code = "may_write"
	CodeOutside    Code = "outside"
	CodeLogin      Code = "login"
	CodeTrap       Code = "trap"
	CodeUnreadable Code = "unreadable"
	CodeNoData     Code = "no_data"
	CodeUnproven   Code = "unproven"
	CodeUnclear    Code = "unclear"
	CodeDuplicate  Code = "duplicate"
	CodeStopped    Code = "stopped"
)

const maxPassedOver = 500

// A skipError is a reason to pass something over, and go on.
type skipError struct {
	code   Code
	reason string
}

func (e *skipError) Error() string { return e.reason }

func skip(code Code, format string, args ...any) error {
	return &skipError{code, fmt.Sprintf(format, args...)}
}

// passOver keeps the first reason for each thing.
func (x *expedition) passOver(what string, why error) {
	passed := PassedOver{What: fmt.Sprintf("%.200s", what), Code: CodeUnreadable, Reason: fmt.Sprintf("%.300s", why)}
	if skipped, ok := errors.AsType[*skipError](why); ok {
		passed.Code, passed.Reason = skipped.code, fmt.Sprintf("%.300s", skipped.reason)
	}
	all := x.report.PassedOver
	if len(all) < maxPassedOver && !slices.ContainsFunc(all, func(p PassedOver) bool { return p.What == passed.What }) {
		x.report.PassedOver = append(x.report.PassedOver, passed)
	}
}
