package look

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/template"
)

// maxFiles bounds the scripts and styles that one search asks for.
const maxFiles = 3

// A Search asks a site for what any installation of a product would have. It sends no input and no login.
type Search struct {
	wanted skill.Product
	// route is the address of the skill's first request, if a guest can ask for it.
	route string
	files []string
	// loginFields are the form fields in which the skill sends a login.
	loginFields []string
}

// SearchFor plans a search for the product of a skill that has been moved to base. front is what base showed. It reports
// false if that has a sign of the product already, or if no answer could rule the product out.
func SearchFor(wanted skill.Product, s *skill.Skill, base string, front product.Sighting) (Search, bool) {
	search := Search{wanted: wanted, route: firstRoute(s, base), loginFields: loginFields(s)}
	files := product.Files(wanted)
	for _, file := range files[:min(len(files), maxFiles)] {
		search.files = append(search.files, base+file)
	}
	// A proxy may serve a product's API without its pages and files, and a product may hide a user's route from guests.
	isRoutePublic := search.route != "" && (!s.NeedsLogin() || len(s.SignIn) > 0)
	canTell := isRoutePublic || len(search.files) > 0 && !front.IsRefusal
	if search.route == "" && s.NeedsLogin() && len(front.Marks) == 0 {
		// The front page may be the product's own bare sign-in form.
		search.route = base + "/"
	}
	return search, canTell && len(wanted.Marks) > 0 && product.SharesNothing(wanted, front)
}

// firstRoute leaves out the query, which may hold an input.
func firstRoute(s *skill.Skill, base string) string {
	first := s.Requests()[0]
	address := first.Origin + first.Path
	mayWrite := effects.StepMayWrite(first) || len(s.Requests()) == 1 && effects.MayWrite(s)
	if first.Method != http.MethodGet || mayWrite || len(template.Refs(first.Path)) > 0 || strings.TrimRight(address, "/") == base {
		return ""
	}
	return address
}

func loginFields(s *skill.Skill) (names []string) {
	isSecret := func(ref template.Ref) bool { return ref.Scope == template.Vault }
	for _, step := range s.SignIn {
		if step.Body == nil {
			continue
		}
		for _, field := range step.Body.Fields {
			if slices.ContainsFunc(template.Refs(field.Value), isSecret) {
				names = append(names, field.Name)
			}
		}
	}
	return names
}

// String is equal for two searches that must end alike.
func (s Search) String() string {
	return strings.Join(slices.Concat([]string{s.route}, s.files, s.loginFields, s.wanted.Marks), " ")
}

// FindsNothing reports whether the site plainly lacks everything that is asked for. One thing that is there, or one
// answer that could hide it, such as an error or a sign-in, ends the search.
func (s Search) FindsNothing(ctx context.Context, fetcher guest.Fetcher) bool {
	mayBeThere := func(address string) bool {
		doc, err := follow(ctx, fetcher, address)
		return err != nil || !s.showsAbsence(address, doc)
	}
	return (s.route == "" || !mayBeThere(s.route)) && !slices.ContainsFunc(s.files, mayBeThere)
}

// showsAbsence goes by more than the status: many sites answer any address with a page, and two may both have a /login.
func (s Search) showsAbsence(address string, doc *extract.Doc) bool {
	seen := product.See(doc)
	switch {
	case !product.SharesNothing(s.wanted, seen):
		return false
	case doc.Status == http.StatusNotFound || doc.Status == http.StatusGone:
		return true
	case seen.IsRefusal:
		return false
	case address != s.route || doc.URL.String() != address:
		return !hasPasswordField(doc) || extract.OnlyOffersSignIn(doc)
	default:
		// The product's own page may be bare too, if its marks are all on later pages.
		return len(seen.Marks) > 0 || len(s.files) > 0 && !s.fitsForm(doc)
	}
}

// fitsForm reports whether the page has a sign-in form with the fields that the skill fills.
func (s Search) fitsForm(doc *extract.Doc) bool {
	names := doc.HTML().Find("input").Map(func(_ int, input *goquery.Selection) string { return input.AttrOr("name", "") })
	return hasPasswordField(doc) && !slices.ContainsFunc(s.loginFields, func(name string) bool { return !slices.Contains(names, name) })
}

func hasPasswordField(doc *extract.Doc) bool {
	return doc.HTML().Find("input[type=password]").Length() > 0
}
