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

// fields confirms those that a real answer has, each under one name.
func (c confirmation) fields(isNew func(string) bool) (confirmed []string) {
	declared, present, value := c.version.Outcome.Fields, verify.Fields(c.answer), decode(c.answer)
	// An object read as entries has the same values under each of its keys.
	var keyed, listed []string
	for _, f := range declared {
		if object, _, asEntries := strings.Cut(f.Path, "/~entries"); asEntries {
			keyed = append(keyed, object+"/")
		} else if !isNew(fieldLine(f)) {
			listed = append(listed, f.Path)
		}
	}
	for _, f := range declared {
		borne := slices.Contains(present, f) && !slices.ContainsFunc(keyed, func(object string) bool { return strings.HasPrefix(f.Path, object) })
		if object, _, asEntries := strings.Cut(f.Path, "/~entries"); asEntries {
			borne = slices.ContainsFunc(extract.At(value, f.Path), func(v any) bool { return extract.TypeOf(v) == f.Type }) &&
				!slices.ContainsFunc(listed, func(other string) bool { return strings.HasPrefix(other, object+"/") })
		}
		// A field inside it already says that it is there.
		implied := slices.ContainsFunc(declared, func(inner skill.Field) bool { return strings.HasPrefix(inner.Path, f.Path+"/") })
		if line := fieldLine(f); borne && isNew(line) && !implied && !c.echoesNewParameter(f) {
			confirmed = append(confirmed, line)
		}
	}
	return confirmed
}

// echoesNewParameter knows a field that a site which repeats its query would give for any name.
func (c confirmation) echoesNewParameter(f skill.Field) bool {
	sends := func(s *skill.Skill) bool {
		last, name := s.Steps[len(s.Steps)-1], path.Base(strings.TrimSuffix(f.Path, "/*"))
		return last.Body != nil && strings.Contains(last.Body.Text, `"`+name+`"`) || slices.ContainsFunc(pairsOf(&last), func(pairs *[]skill.Pair) bool {
			return slices.ContainsFunc(*pairs, func(p skill.Pair) bool { return strings.EqualFold(p.Name, name) })
		})
	}
	return c.current != nil && sends(c.version) && !sends(c.current)
}

// errors confirms the shapes that step i gave for some input, one for each status.
func (c confirmation) errors(ctx context.Context, i int, isNew func(string) bool) (confirmed []string) {
	step := c.version.Steps[i]
	wanted := slices.DeleteFunc(slices.Clone(step.Errors), func(shape skill.ErrorShape) bool {
		return slices.ContainsFunc(step.Errors, func(other skill.ErrorShape) bool { return other.Status == shape.Status && !isNew(errorLine(other)) })
	})
	onRoute := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(step.Route().Path), `\{\}`, ".*") + "$")
	for _, changes := range c.ErrorProbes {
		c.site.Vouch(c.version, overlay(c.probe, changes))
	}
	for _, inputs := range c.errorProbes() {
		if len(wanted) == 0 {
			break
		}
		// A refusal is what is sought here, so none puts the review in doubt.
		v := c.site.Run(ctx, c.version, takenBy(c.version, inputs))
		body := skill.Outcome{From: skill.Selector{In: skill.JSON}}
		at := slices.IndexFunc(wanted, func(shape skill.ErrorShape) bool {
			body.Fields = shape.Fields
			return v.Status != verify.Passed && v.HTTPStatus >= 400 && v.HTTPStatus == shape.Status && onRoute.MatchString(v.LastPath) &&
				(len(shape.Fields) == 0 || decode(v.LastBody) != nil && len(verify.Drift(body, v.LastBody)) == 0)
		})
		if at >= 0 {
			confirmed = append(confirmed, errorLine(wanted[at]))
			wanted = slices.DeleteFunc(wanted, func(shape skill.ErrorShape) bool { return shape.Status == v.HTTPStatus })
		}
	}
	return confirmed
}

// errorProbes are the contributor's, then nonsense in each input.
func (c confirmation) errorProbes() []map[string]string {
	var probes []map[string]string
	for _, changes := range c.ErrorProbes {
		probes = append(probes, overlay(c.probe, changes))
	}
	for _, in := range c.version.Inputs {
		probes = append(probes, overlay(c.probe, map[string]string{in.Name: verify.Nonsense(in, c.probe[in.Name])}))
	}
	return probes[:min(len(probes), maxErrorRuns)]
}

func overlay(inputs, changes map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, inputs)
	maps.Copy(all, changes)
	return all
}

// decode returns nil for what is not JSON.
func decode(answer json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}
