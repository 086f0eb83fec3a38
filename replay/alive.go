package replay

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

// checkSessionLives fails unless something shows that an answer with nothing in it was given to a signed-in user.
// Many sites give a guest an empty list, which would pass for "you have none". A saved session may have ended,
// and a site may answer a wrong password just as it does a right one.
func checkSessionLives(ctx context.Context, x *run, doc *extract.Doc) error {
	hasOnlySavedSession := x.skill.UsesSavedCookies() && len(x.skill.SignIn) == 0
	if !hasOnlySavedSession && x.signedIn == nil {
		return nil
	}
	hadRowsToFilter := len(x.skill.Outcome.From.Where) > 0 && doc.HasRows(x.skill.Outcome.From)
	// A site turns away a token that it no longer accepts.
	sendsToken := len(x.last().Uses(template.Vault)) > 0
	if doc.OffersSignOut() || x.wrote && !x.unproven || hadRowsToFilter || sendsToken || wasWelcomed(x) || differsFromGuest(ctx, x, doc) {
		return nil
	}
	if x.signedIn != nil {
		f := fail(CodeLoginRequired, "the site gave an empty answer, as it does to a guest, and nothing shows that it accepted the saved login")
		f.next = advice.Textf("Check that the login works in a browser. %s", x.howToSave(x.last().Origin, "password"))
		return f
	}
	f := fail(CodeLoginRequired, "the site gave an empty answer, as it does to a guest, and nothing shows that the saved session is alive")
	f.next = x.howToSave(x.last().Origin, savedCookies)
	return f
}

// wasWelcomed reports whether the response to this run's sign-in shows that it was accepted.
func wasWelcomed(x *run) bool {
	if x.signedIn == nil {
		return false
	}
	givesToken := slices.ContainsFunc(x.skill.SignIn, func(step skill.Step) bool {
		// A page has a token against forgery for a guest too.
		return len(step.Uses(template.Vault)) > 0 && slices.ContainsFunc(step.Bind, func(b skill.Binding) bool {
			return b.From.In == skill.JSON && !b.InRefusal && !strings.HasPrefix(b.From.Path, extract.Scripts)
		})
	})
	flags := slices.Collect(maps.Values(topMembers(x.signedIn)))
	isFlag := func(want bool) func(any) bool { return func(value any) bool { return value == want } }
	saysYes := slices.ContainsFunc(flags, isFlag(true)) && !slices.ContainsFunc(flags, isFlag(false))
	// A guest's page may have /newsletter/abmelden, so in other languages the word must be the whole address.
	offersSignOut := x.signedIn.OffersSignOut() || slices.ContainsFunc(linkedPaths(x.signedIn, "a[href], form[action]"), signOutNames.Is)
	return givesToken || saysYes && obstacle(x.signedIn) == nil || offersSignOut
}

var signOutNames = lexicon.Named("signin/signout")

// differsFromGuest sends reads with and without the session, and reports whether the site tells the two apart.
func differsFromGuest(ctx context.Context, x *run, doc *extract.Doc) bool {
	user, guest := x.asControl(), x.asControl()
	guest.session, guest.bound = newSession(), maps.Clone(x.bound)
	// If a guest is turned away, the answer was not a guest's. A request that copies a cookie cannot be sent as one.
	if len(x.last().Uses(template.Cookie)) == 0 && x.last().repeatable {
		guests, err := guest.step(ctx, x.last())
		if isTurnedAway(guests, err) || err == nil && showsMore(x, skill.Witness{}, doc, guests) {
			return true
		}
	}
	witnesses := slices.Clone(x.skill.Local.Witnesses)
	top := x.last().Origin + "/"
	if !slices.ContainsFunc(witnesses, func(w skill.Witness) bool { return w.URL == top }) {
		witnesses = append(witnesses, skill.Witness{URL: top})
	}
	return slices.ContainsFunc(witnesses, func(witness skill.Witness) bool {
		users, err := fetchWitness(ctx, user, witness)
		if err != nil || isTurnedAway(users, nil) {
			return false
		}
		guests, err := fetchWitness(ctx, guest, witness)
		return isTurnedAway(guests, err) || err == nil && showsMore(x, witness, users, guests)
	})
}

var guestRefusals = []Code{CodeLoginRequired, CodeUnauthorized, CodeForbidden, CodeNotFound, CodeRedirect, CodeRejected}

func isTurnedAway(doc *extract.Doc, err error) bool {
	if err != nil {
		return slices.Contains(guestRefusals, asFailure(err).code)
	}
	f := obstacle(doc)
	return f != nil && f.code == CodeLoginRequired
}

func fetchWitness(ctx context.Context, control *run, witness skill.Witness) (*extract.Doc, error) {
	origin := control.last().Origin
	path, isSameOrigin := strings.CutPrefix(witness.URL, origin+"/")
	if !isSameOrigin {
		return nil, fail(CodeInvalidSkill, "a witness is on another origin")
	}
	step := skill.Step{Method: http.MethodGet, Origin: origin, Path: template.Literal("/" + path)}
	request, err := render(step, control.lookup(step))
	if err != nil {
		return nil, err
	}
	return control.complete(ctx, preparedStep{Step: step, repeatable: true}, request)
}

// showsMore reports whether the user's response has a sign of a session that the guest's lacks.
func showsMore(x *run, witness skill.Witness, user, guest *extract.Doc) bool {
	signs := []func(*extract.Doc) bool{
		(*extract.Doc).OffersSignOut,
		func(doc *extract.Doc) bool { return !linksToSignIn(x, doc) },
	}
	if username, err := x.secret(x.last().Origin, "username"); err == nil && username != "" {
		signs = append(signs, func(doc *extract.Doc) bool { return words.Holds(doc.Text(), username) })
	}
	for _, path := range witness.Values {
		signs = append(signs, func(doc *extract.Doc) bool {
			root, _ := doc.Data(skill.JSON)
			return slices.ContainsFunc(extract.At(root, path), func(value any) bool { return !extract.IsBlank(value) })
		})
	}
	theirs := linkedPaths(guest, menus)
	hasOwnMenu := slices.ContainsFunc(linkedPaths(user, menus), func(path string) bool { return !slices.Contains(theirs, path) })
	return hasOwnMenu || slices.ContainsFunc(signs, func(has func(*extract.Doc) bool) bool { return has(user) && !has(guest) })
}

func linksToSignIn(x *run, doc *extract.Doc) bool {
	linked := linkedPaths(doc, "a[href]")
	return slices.ContainsFunc(x.skill.SignIn, func(step skill.Step) bool { return step.Path != "/" && slices.Contains(linked, step.Path) })
}

// menus are where a user's page has an address that a guest's lacks, such as /abmelden.
const menus = "nav a[href], header a[href], form[action]"

const maxLinkedPaths = 500

// linkedPaths leaves out queries and paths with digits, which may hold a token that differs on every request.
func linkedPaths(doc *extract.Doc, selector string) (paths []string) {
	if doc.Format() != skill.HTML {
		return nil
	}
	for _, element := range doc.HTML().Find(selector).EachIter() {
		target, err := doc.URL.Parse(element.AttrOr("href", element.AttrOr("action", "")))
		if err == nil && !strings.ContainsFunc(target.Path, unicode.IsDigit) && len(paths) < maxLinkedPaths {
			paths = append(paths, target.Path)
		}
	}
	return paths
}
