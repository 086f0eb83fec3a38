package learn

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A renewal is a call that prolonged a session.
type renewal struct {
	call *call
	// header carried the new token afterwards, and path is its place in the response. Both are empty if a cookie did.
	header, path, token string
}

var (
	renewWords   = words.NewSet("refresh renew")
	sessionWords = words.NewSet("token tokens auth oauth oauth2 session jwt")
)

func isRefreshToken(s slot) bool {
	return s.place != inPath && renewWords.In(s.name) && isTelling(s.value)
}

func (c *call) asRenewal() *renewal {
	path := c.doc.URL.Path + " " + c.operation
	sendsToken := slices.ContainsFunc(c.slots, isRefreshToken)
	if c.method != http.MethodPost || c.opaque || (c.take.login != nil && c.take.login.call == c) || (!sendsToken && !renewWords.In(path)) {
		return nil
	}
	given := c.tokens()
	for _, later := range c.take.calls[c.index+1:] {
		for _, s := range later.slots {
			if token := authScheme().ReplaceAllString(s.value, ""); s.place == inHeader && given[token] != "" {
				return &renewal{call: c, header: s.name, path: given[token], token: token}
			}
		}
	}
	if len(c.sets) > 0 && (sendsToken || sessionWords.In(path)) {
		return &renewal{call: c}
	}
	return nil
}

// tokens returns the pointer to each long string of a JSON response, by its value.
func (c *call) tokens() map[string]string {
	found := map[string]string{}
	root, _ := c.doc.Data(skill.JSON)
	extract.Walk(root, "", func(path string, node any) {
		if text, ok := node.(string); ok && isTelling(text) && !strings.Contains(path, "/*") && c.take.isShape(path) {
			found[text] = cmp.Or(found[text], path)
		}
	})
	return found
}

func (c *call) refreshTokenPath() string {
	paths := slices.Sorted(maps.Values(c.tokens()))
	if at := slices.IndexFunc(paths, func(path string) bool {
		return renewWords.In(lastKey(path)) && !strings.Contains(strings.ToLower(path), "expir")
	}); at >= 0 {
		return paths[at]
	}
	return ""
}

func lastKey(path string) string { return path[strings.LastIndex(path, "/")+1:] }

// findRenewals takes the renewals out of the calls, and puts the session's first token wherever a later one was sent.
// With no login to go by, a renewal is the sign-in.
func (all accesses) findRenewals(takes []*take) {
	found := map[*take][]*renewal{}
	for _, t := range takes {
		for _, c := range t.calls {
			if r := c.asRenewal(); r != nil {
				found[t] = append(found[t], r)
			}
		}
	}
	for t, renewals := range found {
		first := renewals[0]
		all[t].renewal = first
		calls := slices.DeleteFunc(t.calls, func(c *call) bool {
			return slices.ContainsFunc(renewals, func(r *renewal) bool { return r.call == c })
		})
		first.call.index = 0
		if t.login == nil && len(found) == len(takes) {
			calls, t.login = slices.Insert(calls, 0, first.call), &login{call: first.call}
		}
		t.setCalls(calls)
		if t.login != nil && first.header != "" {
			t.sendOneToken(first)
		}
	}
}

func (t *take) sendOneToken(r *renewal) {
	given, original := t.login.call.tokens(), ""
	for token, path := range given {
		if path == r.path {
			original = token
		}
	}
	var sent []*slot
	for _, c := range t.calls[t.login.call.index+1:] {
		for i, s := range c.slots {
			if s.place == inHeader && s.name == r.header && !strings.HasPrefix(s.value, "Basic ") {
				if token := authScheme().ReplaceAllString(s.value, ""); given[token] != "" {
					original = token
				}
				sent = append(sent, &c.slots[i])
			}
		}
	}
	for _, s := range sent {
		if original != "" {
			s.value = authScheme().FindString(s.value) + original
		}
	}
}

// refresh returns the step that renews the sign-in's tokens, and binds the refresh token that it needs.
func (p *plan) refresh(all accesses) []skill.Step {
	at := slices.IndexFunc(p.outcome, func(c *call) bool { return all[c.take].renewal != nil })
	if at < 0 || !p.hasSignIn() {
		return nil
	}
	l, r := p.outcome[0].take.login, all[p.outcome[at].take].renewal
	signIn, kept := p.steps[l.call], l.call.refreshTokenPath()
	sendsToken := slices.ContainsFunc(r.call.slots, isRefreshToken)
	if signIn == nil || (sendsToken && kept == "") || (!l.hasPassword() && kept == "" && len(r.call.sets) == 0) {
		return nil
	}
	access := p.steps.boundInHeader(r.header, signIn)
	if r.header != "" && access == "" {
		return nil
	}
	name := p.names.Claim("refresh_token")
	apart := newPlan(track{r.call})
	samples, usesKept := track{r.call}.samples(), false
	step := r.call.step(func(slot) (skill.Pair, bool) {
		s := samples[0]
		samples = samples[1:]
		scheme := authScheme().FindString(s.value)
		from := ""
		if l := r.call.take.login; l != nil {
			from = l.call.tokens()[strings.TrimPrefix(s.value, scheme)]
		}
		switch {
		case isRefreshToken(s.slot) || (kept != "" && from == kept):
			usesKept = true
			return skill.Pair{Name: template.Literal(s.name), Value: s.text(scheme) + s.ref(template.Bind, name)}, true
		case s.place == inHeader && s.name == r.header && scheme != "Basic ":
			return skill.Pair{Name: s.name, Value: s.text(scheme) + s.ref(template.Bind, access)}, true
		default:
			return apart.pair(s)
		}
	})
	if len(apart.steps) > 0 || len(step.Uses(template.Input)) > 0 || r.call.namesHoldData(&step) {
		return nil
	}
	if access != "" {
		step.Bind = append(step.Bind, skill.Binding{Name: access, From: skill.Selector{In: skill.JSON, Path: r.path}})
	}
	if usesKept {
		signIn.Bind = append(signIn.Bind, skill.Binding{Name: name, From: skill.Selector{In: skill.JSON, Path: kept}})
		if rotated := r.call.refreshTokenPath(); rotated != "" {
			step.Bind = append(step.Bind, skill.Binding{Name: name, From: skill.Selector{In: skill.JSON, Path: rotated}})
		}
	}
	return []skill.Step{step}
}

// boundInHeader returns the binding of a step that the plan sends in a header.
func (steps stepsByCall) boundInHeader(header string, producer *skill.Step) string {
	for _, c := range steps.calls() {
		for _, h := range steps[c].Headers {
			for _, ref := range template.Refs(h.Value) {
				if h.Name == header && ref.Scope == template.Bind && slices.ContainsFunc(producer.Bind, func(b skill.Binding) bool { return b.Name == ref.Name }) {
					return ref.Name
				}
			}
		}
	}
	return ""
}
