package judge

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify"
)

// maxErrorRuns bounds the inputs that are tried for one route's errors.
const maxErrorRuns = 6

func fieldLine(f skill.Field) string {
	return lineOf(skill.Skill{Steps: []skill.Step{{Path: "/"}}, Outcome: skill.Outcome{Fields: []skill.Field{f}}})
}

func errorLine(shape skill.ErrorShape) string {
	return lineOf(skill.Skill{Steps: []skill.Step{{Path: "/", Errors: []skill.ErrorShape{shape}}}})
}

// fields confirms the new declared fields that the real answer has. A value counts under one path only.
func (c confirmation) fields(isNew func(string) bool) (confirmed []string) {
	declared, present, value := c.version.Outcome.Fields, verify.Fields(c.answer), decode(c.answer)
	// The paths /rates/~entries/... and /rates/eur reach the same values. So a keyed path does not count if its object
	// is also read as entries, and a path through entries does not count if a keyed path was known before.
	var entryObjects, knownPaths []string
	for _, f := range declared {
		if object, _, asEntries := strings.Cut(f.Path, "/~entries"); asEntries {
			entryObjects = append(entryObjects, object+"/")
		} else if !isNew(fieldLine(f)) {
			knownPaths = append(knownPaths, f.Path)
		}
	}
	for _, f := range declared {
		isKeyed := slices.ContainsFunc(entryObjects, func(object string) bool { return strings.HasPrefix(f.Path, object) })
		isInAnswer := slices.Contains(present, f) && !isKeyed
		if object, _, asEntries := strings.Cut(f.Path, "/~entries"); asEntries {
			hasType := slices.ContainsFunc(extract.At(value, f.Path), func(v any) bool { return extract.TypeOf(v) == f.Type })
			wasKeyed := slices.ContainsFunc(knownPaths, func(other string) bool { return strings.HasPrefix(other, object+"/") })
			isInAnswer = hasType && !wasKeyed
		}
		// Declaring /author/name already says that /author exists, so /author earns nothing by itself.
		implied := slices.ContainsFunc(declared, func(inner skill.Field) bool {
			return strings.HasPrefix(inner.Path, f.Path+"/")
		})
		if line := fieldLine(f); isInAnswer && isNew(line) && !implied && !c.echoesNewParameter(f) {
			confirmed = append(confirmed, line)
		}
	}
	return confirmed
}

// echoesNewParameter reports whether f has the name of a parameter that this version is the first to send. Some sites
// repeat their query in the answer, so any made-up parameter would give such a field.
func (c confirmation) echoesNewParameter(f skill.Field) bool {
	sends := func(s *skill.Skill) bool {
		last, name := s.Steps[len(s.Steps)-1], path.Base(strings.TrimSuffix(f.Path, "/*"))
		inBody := last.Body != nil && strings.Contains(last.Body.Text, `"`+name+`"`)
		return inBody || slices.ContainsFunc(pairsOf(&last), func(pairs *[]skill.Pair) bool {
			return slices.ContainsFunc(*pairs, func(p skill.Pair) bool { return strings.EqualFold(p.Name, name) })
		})
	}
	return c.current != nil && sends(c.version) && !sends(c.current)
}

// errors confirms the new error shapes that step i really gives for some input. Each of the site's HTTP statuses counts
// once, and not at all if the step had a shape for it before.
func (c confirmation) errors(ctx context.Context, i int, isNew func(string) bool) (confirmed []string) {
	step := c.version.Steps[i]
	wanted := slices.DeleteFunc(slices.Clone(step.Errors), func(shape skill.ErrorShape) bool {
		return slices.ContainsFunc(step.Errors, func(other skill.ErrorShape) bool {
			return other.Status == shape.Status && !isNew(errorLine(other))
		})
	})
	onRoute := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(step.Route().Path), `\{\}`, ".*") + "$")
	for _, changes := range c.ErrorProbes {
		c.site.Vouch(c.version, overlay(c.probe, changes))
	}
	for _, inputs := range c.errorProbes() {
		if len(wanted) == 0 {
			break
		}
		// This calls the session directly, and not through c.run. These runs are meant to be refused, so a 429 here
		// must not end the review as a rate limit would.
		v := c.site.Run(ctx, c.version, inputsFor(c.version, inputs))
		body := skill.Outcome{From: skill.Selector{In: skill.JSON}}
		at := slices.IndexFunc(wanted, func(shape skill.ErrorShape) bool {
			body.Fields = shape.Fields
			refusedHere := v.Status != verify.Passed && v.HTTPStatus >= 400 && onRoute.MatchString(v.LastPath)
			if !refusedHere || v.HTTPStatus != shape.Status {
				return false
			}
			return len(shape.Fields) == 0 || decode(v.LastBody) != nil && len(verify.Drift(body, v.LastBody)) == 0
		})
		if at >= 0 {
			confirmed = append(confirmed, errorLine(wanted[at]))
			wanted = slices.DeleteFunc(wanted, func(shape skill.ErrorShape) bool { return shape.Status == v.HTTPStatus })
		}
	}
	return confirmed
}

// errorProbes returns the inputs that may provoke an error: first the contributor's own, and then the probe with
// nonsense in one input at a time.
func (c confirmation) errorProbes() []map[string]string {
	var probes []map[string]string
	for _, changes := range c.ErrorProbes {
		probes = append(probes, overlay(c.probe, changes))
	}
	for _, in := range c.version.Inputs {
		probes = append(probes, overlay(c.probe, map[string]string{in.Name: in.Nonsense(c.probe[in.Name])}))
	}
	return probes[:min(len(probes), maxErrorRuns)]
}

func overlay(inputs, changes map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, inputs)
	maps.Copy(all, changes)
	return all
}

// decode returns nil if the answer is not JSON.
func decode(answer json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}
