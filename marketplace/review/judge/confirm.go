package judge

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// confirmTime leaves the rest of a review its time. A line that there was none for earns nothing.
const confirmTime = 2 * time.Minute

// An Addition is what a version brings to one route.
type Addition struct {
	// Route is its key, and Replaces that of the route whose place it takes, if any.
	Route, Replaces string
	// Lines are the facts that the version before lacked, and Confirmed those of them that the market's own runs bore out.
	Lines, Confirmed []string
}

// A confirmation tests the lines of one version, which answers probe.
type confirmation struct {
	*reviewer
	version *skill.Skill
	// current is nil for a new skill.
	current *skill.Skill
	probe   map[string]string
	answer  json.RawMessage
}

// additions compares version with current, which may be nil, and confirms what is new.
func (r *reviewer) additions(ctx context.Context, current, version *skill.Skill, probe map[string]string) []Addition {
	ctx, cancel := context.WithTimeout(ctx, confirmTime)
	defer cancel()
	c := confirmation{r, version, current, probe, r.run(ctx, version, probe).Answer}
	var before []skill.Route
	if current != nil {
		before = current.Routes()
	}
	replaced := successions(current, version)
	var additions []Addition
	for _, route := range version.Routes() {
		a := Addition{Route: route.Key(), Replaces: replaced[route.Key()]}
		at := slices.IndexFunc(before, func(old skill.Route) bool { return old.Key() == a.Route || old.Key() == a.Replaces })
		for _, fact := range route.Facts {
			if at < 0 || !slices.Contains(before[at].Facts, fact) {
				a.Lines = append(a.Lines, fact.Line)
			}
		}
		if len(a.Lines) > 0 {
			a.Confirmed = c.confirm(ctx, a)
			additions = append(additions, a)
		}
	}
	return additions
}

// successions pairs the routes that a version drops with those that it brings: the outcome's, then the others in order.
func successions(current, version *skill.Skill) map[string]string {
	replaced := map[string]string{}
	if current == nil {
		return replaced
	}
	before, after := routeKeys(current), routeKeys(version)
	dropped := slices.DeleteFunc(slices.Clone(before), func(key string) bool { return slices.Contains(after, key) })
	brought := slices.DeleteFunc(slices.Clone(after), func(key string) bool { return slices.Contains(before, key) })
	if old, now := before[len(before)-1], after[len(after)-1]; slices.Contains(dropped, old) && slices.Contains(brought, now) {
		replaced[now] = old
		dropped = slices.DeleteFunc(dropped, func(key string) bool { return key == old })
		brought = slices.DeleteFunc(brought, func(key string) bool { return key == now })
	}
	for i := range min(len(dropped), len(brought)) {
		replaced[brought[i]] = dropped[i]
	}
	return replaced
}

func (c confirmation) confirm(ctx context.Context, a Addition) []string {
	var confirmed []string
	for i, step := range c.version.Steps {
		if step.Route().Key() != a.Route {
			continue
		}
		isNew := func(line string) bool { return slices.Contains(a.Lines, line) && !slices.Contains(confirmed, line) }
		if line := skill.FactRoute + " " + a.Route; isNew(line) {
			if c.routeIsNeeded(ctx, i, a.Replaces) {
				confirmed = append(confirmed, line)
			} else if a.Replaces == "" {
				// What a needless step sends and gets is no use either.
				continue
			}
		}
		if i == len(c.version.Steps)-1 {
			confirmed = append(confirmed, c.fields(isNew)...)
		}
		confirmed = append(confirmed, c.parameters(ctx, i, isNew)...)
		confirmed = append(confirmed, c.errors(ctx, i, isNew)...)
	}
	return confirmed
}

func (c confirmation) routeIsNeeded(ctx context.Context, i int, replaces string) bool {
	if replaces != "" {
		// Only a route that has stopped working needs a successor.
		old := c.current.Steps[slices.Index(routeKeys(c.current), replaces)]
		before := c.version.Clone()
		before.Steps[i].Method, before.Steps[i].Origin, before.Steps[i].Path = old.Method, old.Origin, old.Path
		// Its publisher has said that the new route does what the old one did.
		c.site.Vouch(before, c.probe)
		return c.mending && c.run(ctx, before, c.probe).Status != verify.Passed && ctx.Err() == nil
	}
	if i == len(c.version.Steps)-1 {
		return true
	}
	needless, tried := c.stepIsNeedless(ctx, c.version, i, c.probe)
	return tried && !needless && ctx.Err() == nil
}
