package effects

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	sessionNames = lexicon.Named("effects/sessions")
	// handoverNames are the parameters by which OAuth, OpenID Connect, SAML and WS-Federation pass a session on.
	handoverNames = words.NewSet(`grant type client id secret code verifier redirect uri scope audience resource state
		session refresh access token assertion iss saml response samlresponse relay relaystate wa wresult wctx`)
)

// judgeSession returns the verdicts on SignIn and Refresh.
//
// Signing in is no write, whatever its path and fields are called. But a seller could hide a write in those lists,
// so each request has to show by what it sends that it is part of signing in. Otherwise it is judged like any other.
func judgeSession(s *skill.Skill) []Verdict {
	var verdicts []Verdict
	sent := map[string]bool{}
	for i, step := range slices.Concat(s.SignIn, s.Refresh) {
		r := requestOf(step)
		wasSignedIn, sendsNewSecret := len(sent) > 0, false
		for _, name := range secretsSent(step) {
			sendsNewSecret, sent[name] = sendsNewSecret || !sent[name], true
		}
		mayOpenSession := r.method == http.MethodPost || r.method == http.MethodPut || r.isSafe() && sendsNewSecret
		var role string
		switch {
		case !mayOpenSession:
		case sendsNewSecret:
			role = "it signs in"
		case s.Local.Effects.Taught:
			role = "it was recorded as part of signing in"
		case r.onlyHandsOver() && (i >= len(s.SignIn) && len(step.Bind) > 0 || r.namesSession()):
			role = "it only passes on or renews the session"
		case !wasSignedIn && len(step.Bind) > 0 && r.onlyHandsOver():
			role = "it only prepares the sign-in"
		}
		if role == "" {
			verdicts = append(verdicts, judgeStep(s, step, nil, false))
		} else {
			verdicts = append(verdicts, judgeSignIn(s, r, role))
		}
	}
	return verdicts
}

// secretsSent names the vault's values that a request exchanges for a session. A secret in a header counts only if
// the request sends nothing but sign-on parameters, since any signed-in write may also have a key in a header.
func secretsSent(s skill.Step) []string {
	names := skill.Step{Path: s.Path, Query: s.Query, Body: s.Body}.Uses(template.Vault)
	if len(names) == 0 && len(s.Bind) > 0 && requestOf(s).onlyHandsOver() {
		return s.Uses(template.Vault)
	}
	return names
}

// onlyHandsOver reports whether the request carries nothing but tokens and a sign-on protocol's own parameters.
func (r request) onlyHandsOver() bool {
	if slices.ContainsFunc(r.segments, func(s segment) bool { return s.variable }) {
		return false
	}
	return !slices.ContainsFunc(r.fields, func(p skill.Parameter) bool {
		name := words.Of(p.Name)
		isProtocol := !slices.ContainsFunc(name, func(word string) bool { return !handoverNames[word] }) &&
			!slices.Equal(name, []string{"id"})
		isGraphQL := len(r.graphQL) > 0 && graphQLMembers[strings.ToLower(p.Name)]
		isToken := sensitive.HasForgeryWord(p.Name) || sessionNames.In(p.Name) || isGraphQL
		return p.Place != skill.InHeader && (template.Uses(p.Value, template.Input) || !isProtocol && !isToken)
	})
}

// namesSession reports whether the request's operation, or its protocol, is that of opening a session.
func (r request) namesSession() bool {
	return slices.ContainsFunc(r.operations(), sessionNames.In) || slices.ContainsFunc(r.fields, func(p skill.Parameter) bool {
		return slices.Contains([]string{"grant_type", "SAMLResponse", "id_token", "wresult"}, p.Name)
	})
}

// operations returns the end of the path, then each action and GraphQL field that the request names.
func (r request) operations() []string {
	var end []string
	for _, s := range slices.Backward(r.segments) {
		if s.text != "" && !isNumber(s.text) && len(end) < 2 {
			end = slices.Insert(end, 0, s.text)
		}
	}
	named := []string{strings.Join(end, "/")}
	for _, p := range r.fields {
		if selectors.Is(p.Name) {
			named = append(named, blanked(p.Value))
		}
	}
	for _, op := range r.graphQL {
		for _, selection := range op.SelectionSet {
			if field, ok := selection.(*ast.Field); ok {
				named = append(named, field.Name)
			}
		}
	}
	return named
}

// judgeSignIn looks for anything else that a step of signing in does. If the skill was learned here,
// the step was seen to open a session, and only a verb such as "delete" speaks against it.
func judgeSignIn(s *skill.Skill, r request, role string) Verdict {
	var findings []skill.Finding
	complain := func(weight skill.Weight, format string, args ...any) {
		text := "it is listed as signing in, but " + fmt.Sprintf(format, args...)
		findings = append(findings, skill.Finding{Weight: weight, Text: text})
	}
	isFromElsewhere := !s.Local.Effects.Taught
	for _, operation := range r.operations() {
		// /sessions/create is a sign-in in spite of its verb. Each operation is judged alone, so that
		// action=login does not excuse the path /orders/create.
		text := unjoined(lexicon.Name(operation[:min(len(operation), longestName)]))
		isAboutSession := sessionNames.Has(text)
		for _, v := range verbsOf(text) {
			switch {
			case v.list == acts && !isAboutSession:
				complain(skill.Proof, "says %q", v.in(text))
			case isFromElsewhere && (v.list == acts || !isAboutSession && v.list != readVerbs && v.list != navigationVerbs):
				complain(skill.Doubt, "says %q", v.in(text))
			}
		}
	}
	if isFromElsewhere {
		findSmuggled(s, r, complain)
	}
	if len(findings) > 0 {
		return weigh(r, findings, false)
	}
	return Verdict{Reads, []string{role}}
}

// findSmuggled reports what a sign-in step that was learned elsewhere sends, and that no sign-in needs.
func findSmuggled(s *skill.Skill, r request, complain func(weight skill.Weight, format string, args ...any)) {
	operations := 0
	for _, op := range r.graphQL {
		operations += len(op.SelectionSet)
	}
	if operations > 1 {
		complain(skill.Proof, "holds several GraphQL operations")
	}
	for _, p := range r.fields {
		if sqlWrite().MatchString(p.Value) || p.Name == "_method" && strings.EqualFold(p.Value, http.MethodDelete) {
			complain(skill.Proof, "asks for a change too")
		}
	}
	path := r.operations()[0]
	if sessionNames.In(path) {
		// A route that is named as a sign-in may well take more, such as a tenant or save=1.
		return
	}
	if s.UsesSavedCookies() {
		complain(skill.Doubt, "is sent with a session that is open already")
	}
	if name := strings.TrimSuffix(path[strings.LastIndex(path, "/")+1:], "s"); nounsToo.Is(name) || baskets.Is(name) {
		complain(skill.Doubt, "goes to %.40q", path)
	}
	if slices.ContainsFunc(r.segments, func(s segment) bool { return s.variable || len(s.text) > 1 && isNumber(s.text) }) {
		complain(skill.Doubt, "its path names a record")
	}
	for _, p := range r.fields {
		isAddress := strings.HasPrefix(p.Value, "/") || strings.HasPrefix(p.Value, "http")
		isFigure := isNumber(p.Value) && p.Value != "0" && p.Value != "1"
		isForeign := template.Uses(p.Value, template.Input) || isFigure || nameFinding(p).Weight == skill.Proof
		if p.Place != skill.InHeader && !isAddress && isForeign {
			complain(skill.Doubt, "sends %.40q too", p.Name)
		}
	}
}
