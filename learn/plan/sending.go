package plan

import (
	"cmp"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/explain"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// sendAsPage adds to a step what its page did besides choosing its values: the spelling, the headers that a browser
// adds and a site may depend on, and the second try after a refusal.
func sendAsPage(p *plan, t decode.Series, step *skill.Step) {
	t.Spell(step)
	step.Hosted = t[0].Hosted
	if language := languageOf(t[0]); language != "" {
		step.Headers = append(step.Headers, skill.Pair{Name: "Accept-Language", Value: language})
	}
	if referer := refererOf(p, t, *step); referer != "" {
		step.Headers = append(step.Headers, skill.Pair{Name: skill.Referer, Value: template.Literal(referer)})
	}
	step.Bind = append(step.Bind, p.handouts[t[0]]...)
	returnsCookie := slices.ContainsFunc(t[0].Cookies, func(c *http.Cookie) bool { return t[0].ReturnsRefusalsCookie(c.Name) })
	if refusals := t.Refusals(); refusals != nil && (returnsCookie || len(p.handouts[t[0]]) > 0) {
		step.Handout = refusals[0].Doc.Status
	}
}

// handout returns the name of a token that a step takes from its own refusal.
func handout(p *plan, n explain.Need) string {
	c := n.Sample.Series[0]
	for _, binding := range p.handouts[c] {
		if reflect.DeepEqual(binding.From, n.From) {
			return binding.Name
		}
	}
	if p.handouts == nil {
		p.handouts = map[*decode.Call][]skill.Binding{}
	}
	name := p.names.Claim(n.Sample.Label())
	p.handouts[c] = append(p.handouts[c], skill.Binding{Name: name, From: n.From, InRefusal: true})
	return name
}

// refererOf returns the Referer to send, or "". It never has a query, and has a path only if that adds no word to the
// skill, so it cannot hold a private value.
func refererOf(p *plan, t decode.Series, step skill.Step) string {
	c := t[0]
	if c.Hosted {
		return c.PageOrigin() + "/"
	}
	page, err := url.Parse(c.Effect.Referer)
	origin, _ := skill.OriginOf(c.Effect.Referer)
	site, _ := skill.SiteOf(origin)
	isPlainVisit := c.Navigates && c.Method == http.MethodGet && len(step.Uses(template.Input))+len(step.Uses(template.Bind)) == 0
	if err != nil || site != step.Site() || isPlainVisit {
		return ""
	}
	isSteady := !slices.ContainsFunc(t, func(other *decode.Call) bool {
		theirs, err := url.Parse(other.Effect.Referer)
		return err != nil || theirs.Path != page.Path
	})
	if isSteady && addsNoWord(p, c, step, page.EscapedPath()) {
		return origin + cmp.Or(page.EscapedPath(), "/")
	}
	// The site may send the browser back to the Referer, and the top page would be the wrong place.
	if c.Redirected && c.Doc.URL.Path == page.Path {
		return ""
	}
	return origin + "/"
}

// addsNoWord reports whether each segment of a path is a constant of a planned request, or a word of a guest's intent.
func addsNoWord(p *plan, c *decode.Call, step skill.Step, path string) bool {
	known := strings.Split(step.Path, "/")
	for _, planned := range p.steps {
		known = append(known, strings.Split(planned.Path, "/")...)
	}
	if example := c.Example; example.Login == nil && len(example.Secrets) == 0 {
		known = append(known, words.InText(example.Teaching.Intent)...)
	}
	return !slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool {
		isData := c.Example.IsSensitive(segment) || c.Example.Mask(segment) != strings.ToLower(segment)
		return isData || !slices.Contains(known, segment)
	})
}

// firstLanguage finds the language that a browser prefers, with and without its region.
var firstLanguage = lazyregexp.New(`^(([a-z]{2,3})(?:-[A-Za-z0-9]{2,4}){0,2})(?:[,;]|$)`)

// languageOf returns the Accept-Language to send if it may have chosen the answer's language, and otherwise "".
// The browser's other languages are left out, since together they could identify its user.
func languageOf(c *decode.Call) string {
	m := firstLanguage().FindStringSubmatch(c.Languages)
	if m == nil {
		return ""
	}
	tag, language := m[1], m[2]
	shown := c.Doc.Header.Get("Content-Language")
	for _, page := range []*decode.Call{c, c.Page} {
		if shown == "" && page != nil && page.Doc.Format() == skill.HTML {
			shown = page.Doc.HTML().Find("html").AttrOr("lang", "")
		}
	}
	varies := strings.Contains(strings.ToLower(strings.Join(c.Doc.Header.Values("Vary"), ",")), "accept-language")
	// A site that declares no language, and is asked for none, most often answers in English.
	mayHaveChosen := strings.HasPrefix(strings.ToLower(shown), language) || shown == "" && language != "en"
	switch {
	case !varies && !mayHaveChosen:
		return ""
	case tag == language:
		return tag
	default:
		return tag + "," + language + ";q=0.9"
	}
}

// describeRespelt tells the caller how to write each input that is read as a date or an amount.
func describeRespelt(s *skill.Skill) {
	accepts := map[string]string{}
	for _, step := range s.Requests() {
		for _, ref := range step.Refs() {
			if text := ref.Accepts(); ref.Scope == template.Input && text != "" {
				accepts[ref.Name] = strings.ToUpper(text[:1]) + text[1:] + "."
			}
		}
	}
	for i, in := range s.Inputs {
		if text := accepts[in.Name]; text != "" {
			s.Inputs[i].Description = strings.TrimSpace(in.Description + " " + text)
		}
	}
}
