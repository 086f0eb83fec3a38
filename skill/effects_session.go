package skill

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/lexicon"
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
// Signing in is no write, whatever its path and fields are called. But anybody can put a request in those lists,
// so each has to show by what it sends that it is part of signing in. One that does not is judged like any other.
func (s *Skill) judgeSession() []Verdict {
	var verdicts []Verdict
	sent := map[string]bool{}
	for i, step := range slices.Concat(s.SignIn, s.Refresh) {
		r := step.request()
		wasSignedIn, sendsNewSecret := len(sent) > 0, false
		for _, name := range step.secretsSent() {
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
			verdicts = append(verdicts, s.judgeStep(step, nil, false))
		} else {
			verdicts = append(verdicts, s.judgeSignIn(r, role))
		}
	}
	return verdicts
}

// secretsSent names the vault's values that a request exchanges for a session. One in a header counts only if
// the request has nothing else to say, since any signed-in write may have a key there.
func (s Step) secretsSent() []string {
	names := Step{Path: s.Path, Query: s.Query, Body: s.Body}.Uses(template.Vault)
	if len(names) == 0 && len(s.Bind) > 0 && s.request().onlyHandsOver() {
		return s.Uses(template.Vault)
	}
	return names
}

// onlyHandsOver reports whether the request carries nothing but tokens and a sign-on protocol's own parameters.
func (r request) onlyHandsOver() bool {
	if slices.ContainsFunc(r.segments, func(s segment) bool { return s.variable }) {
		return false
	}
	return !slices.ContainsFunc(r.fields, func(p parameter) bool {
		name := words.Of(p.name)
		isProtocol := !slices.ContainsFunc(name, func(word string) bool { return !handoverNames[word] }) &&
			!slices.Equal(name, []string{"id"})
		isToken := forgeryGuards.In(p.name) || sessionNames.In(p.name) || len(r.graphQL) > 0 && graphQLMembers[strings.ToLower(p.name)]
		return p.place != "header" && (usesScope(p.value, template.Input) || !isProtocol && !isToken)
	})
}

// namesSession reports whether the request's operation, or its protocol, is that of opening a session.
func (r request) namesSession() bool {
	return slices.ContainsFunc(r.operations(), sessionNames.In) || slices.ContainsFunc(r.fields, func(p parameter) bool {
		return slices.Contains([]string{"grant_type", "SAMLResponse", "id_token", "wresult"}, p.name)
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
		if selectors.Is(p.name) {
			named = append(named, blanked(p.value))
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
func (s *Skill) judgeSignIn(r request, role string) Verdict {
	var findings []Finding
	object := func(weight Weight, format string, args ...any) {
		findings = append(findings, Finding{weight, "it is listed as signing in, but " + fmt.Sprintf(format, args...)})
	}
	isStranger := !s.Local.Effects.Taught
	for _, operation := range r.operations() {
		// A session is created or saved too, but a session's name in one place does not excuse a verb in another.
		text := unjoined(lexicon.Name(operation[:min(len(operation), longestName)]))
		isAboutSession := sessionNames.Has(text)
		for _, v := range verbsOf(text) {
			switch {
			case v.list == acts && !isAboutSession:
				object(Proof, "says %q", v.in(text))
			case isStranger && (v.list == acts || !isAboutSession && v.list != readVerbs && v.list != visitVerbs):
				object(Doubt, "says %q", v.in(text))
			}
		}
	}
	if isStranger {
		s.findSmuggled(r, object)
	}
	if len(findings) > 0 {
		return weigh(r, findings, false)
	}
	return Verdict{Reads, []string{role}}
}

// findSmuggled reports what a stranger's sign-in sends that no sign-in needs.
func (s *Skill) findSmuggled(r request, object func(weight Weight, format string, args ...any)) {
	operations := 0
	for _, op := range r.graphQL {
		operations += len(op.SelectionSet)
	}
	if operations > 1 {
		object(Proof, "holds several GraphQL operations")
	}
	for _, p := range r.fields {
		if sqlWrite.MatchString(p.value) || p.name == "_method" && strings.EqualFold(p.value, http.MethodDelete) {
			object(Proof, "asks for a change too")
		}
	}
	path := r.operations()[0]
	if sessionNames.In(path) {
		// Such a route may well take a tenant, or a flag such as save=1.
		return
	}
	if s.UsesSavedCookies() {
		object(Doubt, "is sent with a session that is open already")
	}
	if name := strings.TrimSuffix(path[strings.LastIndex(path, "/")+1:], "s"); nounsToo.Is(name) || baskets.Is(name) {
		object(Doubt, "goes to %.40q", path)
	}
	if slices.ContainsFunc(r.segments, func(s segment) bool { return s.variable || len(s.text) > 1 && isNumber(s.text) }) {
		object(Doubt, "its path names a record")
	}
	for _, p := range r.fields {
		isAddress := strings.HasPrefix(p.value, "/") || strings.HasPrefix(p.value, "http")
		isFigure := isNumber(p.value) && p.value != "0" && p.value != "1"
		if p.place != "header" && !isAddress && (usesScope(p.value, template.Input) || isFigure || nameFinding(p).Weight == Proof) {
			object(Doubt, "sends %.40q too", p.name)
		}
	}
}
