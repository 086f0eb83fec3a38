// Package learn turns recordings of a browser into skills, with no I/O and no model.
//
// Every value in a skill's requests is explained: it is an input, a secret in
// the vault, bound from an earlier response, generated, or a constant. A constant
// stays on this machine unless the recordings show that it is the site's own.
// An explanation counts only if it holds in every recording.
//
// The packages below are its stages: trace, decode, classify, lists, explain, answer and plan.
package learn

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/lists"
	"github.com/wayfare-market/wayfare/learn/plan"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/learn/transport"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// MayWrite reports whether a recording of a task holds a request, besides its sign-in, that is not shown to read.
// What a page sends by itself before since is left out, as any visit would send it.
func MayWrite(recording trace.Recording, intent string, since time.Time) bool {
	recording.Exchanges = slices.DeleteFunc(slices.Clone(recording.Exchanges), func(e trace.Exchange) bool {
		return e.Kind != "document" && e.Started.Before(since) || e.Kind == "ping"
	})
	t := decode.NewExample(recording)
	classify.Calls([]*decode.Example{t}, []trace.Recording{recording}, intent)
	return t.Teaching.AsksToWrite() != 0 ||
		slices.ContainsFunc(t.Calls, func(c *decode.Call) bool { return c.Effect.Held && (t.Login == nil || t.Login.Call != c) })
}

// AsksToWrite reports whether the wording of a task may ask for a change.
func AsksToWrite(intent string) bool { return effects.IntentEffect(intent) == effects.Writes }

// A Recording is one performance of a task.
type Recording = trace.Recording

// An Exchange is one request of a Recording, with its response.
type Exchange = trace.Exchange

// Learn returns the skills in recordings, or a *refusal.Error.
//
// Recordings with inputs or an answer are performances of one task, and give
// one skill. Without either, each first-party data route becomes a skill, and
// the one nearest to the intent comes first.
func Learn(recordings []trace.Recording, intent string) ([]*skill.Skill, error) {
	if !slices.ContainsFunc(recordings, func(r trace.Recording) bool { return len(r.Exchanges) > 0 }) {
		return nil, refusal.New(refusal.CodeNoRequests, "the capture holds no requests")
	}
	intent, recordings = words.Squeeze(intent), decode.WithDocuments(decode.WithoutPrefetches(recordings))
	describesTask := func(r trace.Recording) bool { return len(r.Inputs) > 0 || strings.TrimSpace(r.Answer) != "" }
	if !slices.ContainsFunc(recordings, describesTask) {
		examples, recordings := transport.Decode(recordings)
		skills, err := plan.Survey(examples, intent, classify.All(examples, recordings, intent))
		for _, s := range skills {
			s.Relabel()
		}
		return skills, err
	}
	s, err := learnWithUploads(recordings, intent)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		refused.MayHaveWritten = MayWrite(recordings[len(recordings)-1], intent, time.Time{})
	}
	if err != nil {
		return nil, err
	}
	s = withEarlierSignIn(s, recordings, intent)
	s.Relabel()
	return []*skill.Skill{s}, nil
}

// learnTask returns the one skill that does what the recordings did.
func learnTask(recordings []trace.Recording, intent string) (*skill.Skill, error) {
	examples, recordings := transport.Decode(recordings)
	all := classify.All(examples, recordings, intent)
	if err := checkExamples(examples); err != nil {
		return nil, err
	}
	if err := lists.Collapse(examples); err != nil {
		return nil, err
	}
	return plan.ForTask(examples, intent, all)
}

func checkExamples(examples []*decode.Example) error {
	names := examples[0].InputNames()
	for i, t := range examples {
		if !slices.Equal(t.InputNames(), names) {
			return refusal.New(
				refusal.CodeBadExamples,
				"recording %d names other inputs than the first, which has: %s",
				i+1,
				strings.Join(names, ", "),
			)
		}
		if len(t.Calls) == 0 {
			return refusal.New(refusal.CodeNoData, "recording %d holds no page or API request that was answered", i+1)
		}
		for _, name := range names {
			if strings.TrimSpace(t.Inputs[name]) == "" {
				return refusal.New(refusal.CodeBadExamples, "input %s is empty in recording %d, so it cannot be found in the requests", name, i+1)
			}
		}
	}
	return nil
}
