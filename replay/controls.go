package replay

import (
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A control is a second read, sent only when an answer is in doubt, whose response shows how to take the first.

// nonsense is a word that no site has.
const nonsense = "zqxjvkwpfh"

// asControl returns a copy of the run whose requests leave the result alone, and are never paid for.
func (x *run) asControl() *run {
	control, runner := *x, *x.Runner
	runner.Payer = nil
	control.Runner, control.result = &runner, Result{}
	return &control
}

// checkSearch fails if the rows are what the site shows when nothing matches. In the recordings the rows held the
// input. If these do not, the site either matched something that it does not show, or offers substitutes.
func checkSearch(ctx context.Context, x *run, doc *extract.Doc, answer extract.Answer) error {
	rows := answer.Value
	for _, name := range x.skill.Outcome.Like.Searched {
		matching := extract.Mentioning(rows, x.call.Inputs[name])
		if 2*matching >= codec.Len(rows) {
			continue
		}
		isReal := matching > 0
		if x.SendsControls && !x.mayWrite() {
			var err error
			if isReal, err = differsFromNonsense(ctx, x.asControl(), name, doc, rows, isReal); err != nil {
				return err
			}
		}
		if !isReal {
			f := fail(CodeNoMatch, "the rows do not hold the input %s, and may be what the site offers when nothing matches", name)
			f.next = advice.Plain("Try other words.")
			return f
		}
	}
	return nil
}

// differsFromNonsense repeats the search with a word that matches nothing, and reports whether the rows were real.
func differsFromNonsense(
	ctx context.Context, control *run, name string, doc *extract.Doc, rows any, someMatch bool,
) (bool, error) {
	o, typed := control.skill.Outcome, control.call.Inputs[name]
	control.call.Inputs = maps.Clone(control.call.Inputs)
	control.call.Inputs[name] = nonsense
	control.bound = maps.Clone(control.bound)
	other, err := control.step(ctx, control.last())
	if err != nil {
		if slices.Contains([]Code{CodeNotFound, CodeRejected, CodeChanged, CodeRedirect}, asFailure(err).code) {
			return true, nil
		}
		return someMatch, nil
	}
	if err := checkOutcomeCost(ctx, other, o); err != nil {
		return false, err
	}
	offered, _ := other.Outcome(skill.Outcome{As: o.As, From: o.From}, control.lookup(control.last().Step)) // It then has no rows.
	substitutes := offered.Value
	switch {
	case codec.Len(substitutes) == 0:
		return true, nil
	case reflect.DeepEqual(substitutes, rows):
		return false, nil
	default:
		// Substitutes may be drawn at random, but what the site says around them stays the same.
		return someMatch || !maps.Equal(wordsAround(doc, o, typed), wordsAround(other, o, nonsense)), nil
	}
}

// wordsAround returns the words of a response that are not in its rows, not the input, and no number or id.
func wordsAround(doc *extract.Doc, o skill.Outcome, input string) words.Set {
	counts := map[string]int{}
	for _, word := range words.InText(doc.Readable()) {
		counts[word]++
	}
	for row := range doc.EachRow(o.From) {
		for _, word := range words.InText(row.Text()) {
			counts[word]--
		}
	}
	around, typed := words.Set{}, words.NewSet(input)
	for word, count := range counts {
		if count > 0 && !typed[word] && !strings.ContainsFunc(word, unicode.IsDigit) {
			around[word] = true
		}
	}
	return around
}

// checkSessionLives fails unless something shows that a saved session, which no step can renew, has not ended.
// Many sites give a guest an empty list, which would pass for "you have none".
func checkSessionLives(ctx context.Context, x *run, doc *extract.Doc) error {
	hadRowsToFilter := len(x.skill.Outcome.From.Where) > 0 && doc.HasRows(x.skill.Outcome.From)
	// A site turns away a token that it no longer accepts.
	sendsToken := len(x.last().Uses(template.Vault)) > 0
	if doc.OffersSignOut() || x.mayWrite() || hadRowsToFilter || sendsToken {
		return nil
	}
	user, guest := x.asControl(), x.asControl()
	guest.session, guest.bound = newSession(), maps.Clone(x.bound)
	// If a guest is turned away, the answer was not a guest's. A request that copies a cookie cannot be sent as one.
	if len(x.last().Uses(template.Cookie)) == 0 {
		guests, err := guest.step(ctx, x.last())
		isTurnedAway := err != nil && slices.Contains(guestRefusals, asFailure(err).code)
		if isTurnedAway || err == nil && hasOwnMenu(doc, guests) {
			return nil
		}
	}
	witnesses := x.skill.Local.Witnesses
	if len(witnesses) == 0 {
		witnesses = []skill.Witness{{URL: x.last().Origin + "/"}}
	}
	for _, witness := range witnesses {
		if showsMore(witness, fetchWitness(ctx, user, witness), fetchWitness(ctx, guest, witness)) {
			return nil
		}
	}
	f := fail(CodeLoginRequired, "the site gave an empty answer, as it does to a guest, and nothing shows that the saved session is alive")
	f.next = x.howToSave(x.last().Origin, savedCookies)
	return f
}

var guestRefusals = []Code{CodeLoginRequired, CodeUnauthorized, CodeForbidden, CodeNotFound, CodeRedirect, CodeRejected}

// hasOwnMenu reports whether the user's page has a form or a menu's link that the guest's lacks, such as /abmelden.
func hasOwnMenu(user, guest *extract.Doc) bool {
	theirs := menuPaths(guest)
	return slices.ContainsFunc(menuPaths(user), func(path string) bool { return !slices.Contains(theirs, path) })
}

const maxMenuPaths = 500

// menuPaths leaves out queries and paths with digits, which may hold a token that differs on every request.
func menuPaths(doc *extract.Doc) (paths []string) {
	if doc.Format() != skill.HTML {
		return nil
	}
	for _, element := range doc.HTML().Find("nav a[href], header a[href], form[action]").EachIter() {
		target, err := doc.URL.Parse(element.AttrOr("href", element.AttrOr("action", "")))
		if err == nil && !strings.ContainsFunc(target.Path, unicode.IsDigit) && len(paths) < maxMenuPaths {
			paths = append(paths, target.Path)
		}
	}
	return paths
}

// fetchWitness returns nil unless the site answers with a success.
func fetchWitness(ctx context.Context, control *run, witness skill.Witness) *extract.Doc {
	origin := control.last().Origin
	path, isSameOrigin := strings.CutPrefix(witness.URL, origin+"/")
	if !isSameOrigin {
		return nil
	}
	step := skill.Step{Method: http.MethodGet, Origin: origin, Path: template.Literal("/" + path)}
	request, err := render(step, control.lookup(step))
	if err != nil {
		return nil
	}
	doc, _ := control.complete(ctx, preparedStep{Step: step, repeatable: true}, request) // A failure proves nothing.
	return doc
}

// showsMore reports whether the user's response has a sign of a session that the guest's lacks.
func showsMore(witness skill.Witness, user, guest *extract.Doc) bool {
	has := func(doc *extract.Doc, path string) bool {
		if doc == nil {
			return false
		}
		if path == "" {
			return doc.OffersSignOut()
		}
		root, _ := doc.Data(skill.JSON)
		return slices.ContainsFunc(extract.At(root, path), func(value any) bool { return !extract.IsBlank(value) })
	}
	return slices.ContainsFunc(append([]string{""}, witness.Values...), func(path string) bool { return has(user, path) && !has(guest, path) })
}
