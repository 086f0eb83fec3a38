package judge

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// confirmTime bounds the confirmation of new lines, so that the rest of the review still has time. A line that is not
// tested within it earns nothing.
const confirmTime = 2 * time.Minute

// An Addition is what a version brings to one route.
type Addition struct {
	// Route is the route's key. Replaces is the key of the route whose place it takes, if any.
	Route, Replaces string
	// Lines are the facts that the version before lacked. Confirmed are those of them that the market's own runs bore
	// out.
	Lines, Confirmed []string
}

// A confirmation tests the new lines of one version against the site. answer is what that version gives for probe.
type confirmation struct {
	*reviewer
	version *skill.Skill
	// current is nil for a new skill.
	current *skill.Skill
	probe   map[string]string
	answer  json.RawMessage
}

// additions returns the lines that version has and current lacks, route by route, and tests each. current may be nil.
func (r *reviewer) additions(ctx context.Context, current, version *skill.Skill, probe map[string]string) []Addition {
	ctx, cancel := context.WithTimeout(ctx, confirmTime)
	defer cancel()
	c := confirmation{r, version, current, probe, r.run(ctx, version, probe).Answer}
	var before []skill.Route
	if current != nil {
		before = current.Routes()
	}
	replaced := replacedRoutes(current, version)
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

// replacedRoutes maps each route that a version brings in to the dropped route whose place it takes. The two outcome
// routes are paired first, and the others in the order of their steps.
func replacedRoutes(current, version *skill.Skill) map[string]string {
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

// confirm returns the lines of an addition that the market's runs bear out.
func (c confirmation) confirm(ctx context.Context, a Addition) []string {
	var confirmed []string
	for i, step := range c.version.Steps {
		if step.Route().Key() != a.Route {
			continue
		}
		isNew := func(line string) bool { return slices.Contains(a.Lines, line) && !slices.Contains(confirmed, line) }
		if c.writes() {
			confirmed = append(confirmed, c.confirmWrite(ctx, i, a, isNew)...)
			continue
		}
		if line := skill.FactRoute + " " + a.Route; isNew(line) {
			if c.routeIsNeeded(ctx, i, a.Replaces) {
				confirmed = append(confirmed, line)
			} else if a.Replaces == "" {
				// The skill works without this step, so the step's parameters and errors earn nothing either.
				continue
			}
		}
		if i == len(c.version.Steps)-1 {
			confirmed = append(confirmed, c.fields(isNew)...)
		}
		confirmed = append(confirmed, c.parameters(ctx, i, isNew)...)
		confirmed = append(confirmed, c.waiting(ctx, i, isNew)...)
		confirmed = append(confirmed, c.errors(ctx, i, isNew)...)
	}
	return confirmed
}

// routeIsNeeded reports whether the version needs the new route of step i. replaces is the route that the step used
// before, if any.
func (c confirmation) routeIsNeeded(ctx context.Context, i int, replaces string) bool {
	if replaces != "" {
		// A new route in place of an old one earns only if the old one has stopped working, so try the step on the old
		// route.
		old := c.current.Steps[slices.Index(routeKeys(c.current), replaces)]
		before := c.version.Clone()
		before.Steps[i].Method, before.Steps[i].Origin, before.Steps[i].Path = old.Method, old.Origin, old.Path
		// The contributor says that the two routes do the same, so its probe may be sent to the old one too.
		c.site.Vouch(before, c.probe)
		return c.siteBrokeTarget && c.run(ctx, before, c.probe).Status != verify.Passed && ctx.Err() == nil
	}
	if i == len(c.version.Steps)-1 {
		return true
	}
	needless, tried := c.stepIsNeedless(ctx, c.version, i, c.probe)
	return tried && !needless && ctx.Err() == nil
}
