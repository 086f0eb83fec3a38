package replay

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A StandIn says where a value that a dry run lacks will come from.
type StandIn struct {
	// Name is as the request has it, such as ‹contact›.
	Name string `json:"name"`
	From string `json:"from"`
}

// plan lists the requests, with a stand-in for each secret and for each value that only a real run has.
func (x *run) plan() error {
	for _, step := range slices.Concat(x.skill.Visit, x.skill.SignIn, x.skill.Steps) {
		unknown := newUnknowns()
		r := renderer{lookup: x.lookup(step), unknown: unknown}
		request, err := r.request(withChangeOnly(withItems(x, x.withoutUnset(step))))
		if err != nil {
			return err
		}
		unknown.nameIn(&request)
		if x.skill.UsesSavedCookies() {
			cookies := standInFor(template.Ref{Scope: template.Vault, Name: savedCookies})
			request.Headers = append(request.Headers, skill.Pair{Name: "Cookie", Value: cookies})
		}
		request.StandIns = showing{x}.standIns(step, unknown.refs)
		x.result.Requests = append(x.result.Requests, request)
	}
	x.result.Status, x.result.Reason, x.result.Next = Planned, "nothing was sent", advice.Of(advice.SendPlanned)
	return nil
}

// unknowns are the placeholders of one request that a dry run cannot fill. While the request is rendered, each is a
// long random number, which no escaping changes and which is valid anywhere in JSON. A nil *unknowns marks nothing.
type unknowns struct {
	prefix string
	refs   []template.Ref
}

func newUnknowns() *unknowns {
	return &unknowns{prefix: fmt.Sprintf("9%020d", rand.Uint64())} //nolint:gosec // It only has to differ from the inputs.
}

var unknownPlaceholder = lazyregexp.New(`\$\{(bind|cookie|vault|new)\.[^}]*\}`)

// mark puts numbers in place of a template's unknown placeholders, and so drops their filters.
func (u *unknowns) mark(text string) string {
	if u == nil {
		return text
	}
	return unknownPlaceholder().ReplaceAllStringFunc(text, func(placeholder string) string {
		ref := template.Refs(placeholder)[0] // The skill has been validated.
		if isPosition(ref) {
			return placeholder
		}
		if list, _, isItem := ref.List(); isItem {
			ref = list
		}
		u.refs = append(u.refs, ref)
		return u.number(len(u.refs) - 1)
	})
}

func (u *unknowns) number(i int) string { return fmt.Sprintf("%s%09d", u.prefix, i) }

func (u *unknowns) isIn(text string) bool { return u != nil && strings.Contains(text, u.prefix) }

// nameIn turns the numbers in a rendered request into stand-ins.
func (u *unknowns) nameIn(request *Request) {
	var pairs []string
	for i, ref := range u.refs {
		pairs = append(pairs, u.number(i), standInFor(ref))
	}
	named := strings.NewReplacer(pairs...).Replace
	request.URL, request.Body = named(request.URL), named(request.Body)
	for i, header := range request.Headers {
		request.Headers[i].Name, request.Headers[i].Value = named(header.Name), named(header.Value)
	}
}

func standInFor(ref template.Ref) string { return "‹" + wordsFor(ref) + "›" }

// wordsFor names a value that is not shown.
func wordsFor(ref template.Ref) string {
	switch ref.Scope {
	case template.Bind:
		return ref.Name
	case template.Vault:
		return "your saved " + ref.Name
	default:
		return ref.Scope + " " + ref.Name
	}
}
