package server

import (
	"context"
	"slices"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
)

// skillTools list, describe and change installed skills.
type skillTools struct {
	library  *library.Library
	resolver *resolve.Resolver
}

type discoverInput struct {
	Intent string `json:"intent,omitempty" jsonschema:"The task in a few words, without its values. Leave it out to list what is installed."`
	URL    string `json:"url,omitempty" jsonschema:"Keep to the site of this URL."`
	Offset uint32 `json:"offset,omitempty" jsonschema:"An earlier next_offset."`
}

type discoverOutput struct {
	resolve.Discovery
	NextOffset int    `json:"next_offset,omitempty" jsonschema:"Set if more installed skills fit."`
	Next       string `json:"next"`
	Untrusted  string `json:"untrusted"`
}

// discover pages only the installed skills: what a search found has been paid for, and is always shown.
func (s skillTools) discover(ctx context.Context, in discoverInput) (discoverOutput, error) {
	found, err := s.resolver.Discover(ctx, in.Intent, in.URL)
	if err != nil {
		return discoverOutput{}, err
	}
	for i := range found.Candidates {
		found.Candidates[i].Arguments.Brief = true
	}
	here := slices.DeleteFunc(slices.Clone(found.Candidates), func(c library.Candidate) bool { return !c.Installed })
	forSale := slices.DeleteFunc(found.Candidates, func(c library.Candidate) bool { return c.Installed })
	out := discoverOutput{
		Discovery: found, Untrusted: untrusted,
		Next: "Call run with one candidate's `arguments`, and your values for its inputs.",
	}
	here = here[min(int(in.Offset), len(here)):]
	if shown := howManyFit(here, partBytes-encodedBytes(forSale)); shown < len(here) {
		here, out.NextOffset = here[:shown], int(in.Offset)+shown
	}
	out.Candidates = append(append([]library.Candidate{}, here...), forSale...)
	if len(out.Candidates) == 0 {
		out.Next = "No skill fits. Do the task once with browse_open, which learns it."
	}
	return out, nil
}

type skillInput struct {
	Skill string `json:"skill" jsonschema:"A skill's id."`
}

type inspectInput struct {
	Skill string `json:"skill" jsonschema:"A skill's id."`
	Why   bool   `json:"why,omitempty" jsonschema:"Also give the evidence for each step and value."`
}

type inspectOutput struct {
	library.Inspection
	Untrusted string `json:"untrusted"`
}

func (s skillTools) inspect(_ context.Context, in inspectInput) (inspectOutput, error) {
	inspection, err := s.library.Inspect(in.Skill)
	if !in.Why {
		inspection = inspection.WithoutWhy()
	}
	return inspectOutput{inspection, untrusted}, err
}

func (s skillTools) forget(_ context.Context, in skillInput) (done, error) {
	return done{"forgotten"}, s.library.Forget(in.Skill)
}
