package provenance

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Guest is what a site gives to anybody. Its zero value is empty.
//
// It holds two strengths of evidence. A site's code and forms say how the site is called, so finding a constant there
// makes it shareable even if it was doubtful. Links, lists and data are weaker: a public list of all towns includes the
// user's own. They make a constant shareable only if nothing ties it to the user.
type Guest struct {
	code, content vocabulary
	scripts       []string
}

type vocabulary struct {
	segments, values, names words.Set
	// pairs holds values with their parameters.
	pairs map[[2]string]bool
}

// An Echo reports whether a response may hold a value only because it had been sent to the site.
type Echo func(value string) bool

// ready makes the maps of a zero vocabulary.
func (v *vocabulary) ready() *vocabulary {
	if v.pairs == nil {
		*v = vocabulary{words.Set{}, words.Set{}, words.Set{}, map[[2]string]bool{}}
	}
	return v
}

func (v *vocabulary) addPair(name, value string, isEcho Echo) {
	if !isEcho(value) {
		v.ready().values[value], v.pairs[[2]string{name, value}] = true, true
	}
}

// addAddress adds the words of a link, or a piece of one from a script.
func (v *vocabulary) addAddress(address string, isEcho Echo) {
	address, _, _ = strings.Cut(address, "#")
	path, query, _ := strings.Cut(address, "?")
	if !strings.Contains(path, "/") && query == "" {
		path, query = "", path
	}
	for segment := range strings.SplitSeq(path, "/") {
		if plain, err := url.PathUnescape(segment); err == nil && !isEcho(plain) {
			v.ready().segments[plain] = true
		}
	}
	for name, values := range urlquery.Parse(query) {
		for _, value := range values {
			v.addPair(name, value, isEcho)
		}
	}
}

// AddResponse adds the words of a page or data that was given to a request with no session.
func (g *Guest) AddResponse(doc *extract.Doc, isEcho Echo) {
	tree, _ := doc.Data(doc.Format())
	if doc.Format() == skill.HTML {
		g.addPage(doc, isEcho)
		tree = doc.Embedded()
	}
	g.addData(tree, isEcho)
	for _, view := range doc.Views() {
		if view.Packing {
			g.addData(view.Root, isEcho)
		}
	}
}

func (g *Guest) addData(tree any, isEcho Echo) {
	extract.Walk(tree, "", func(path string, node any) {
		key := path[strings.LastIndex(path, "/")+1:]
		if text, ok := extract.Scalar(node); ok && len(text) <= maxDatumBytes {
			g.content.addPair(key, text, isEcho)
		}
		// Dash lists the inputs of its callbacks so, and names one as "id.property" when it has changed.
		input, _ := node.(map[string]any)
		id, _ := input["id"].(string)
		if property, _ := input["property"].(string); id != "" && property != "" {
			g.content.addPair("changedPropIds", id+"."+property, isEcho)
		}
	})
	g.AddAnswer(tree)
}

// AddAnswer adds the names of the fields in what a guest was answered.
func (g *Guest) AddAnswer(tree any) {
	extract.Walk(tree, "", func(_ string, node any) {
		members, _ := node.(map[string]any)
		for key := range members {
			g.content.ready().names[key] = true
		}
	})
}

// elementHeaders are those in which htmx and Turbo send the id of an element of the page.
var elementHeaders = []string{"Hx-Target", "Hx-Trigger", "Turbo-Frame"}

func (g *Guest) addPage(doc *extract.Doc, isEcho Echo) {
	page := doc.HTML()
	for _, link := range page.Find("a[href]").EachIter() {
		g.content.addAddress("./"+link.AttrOr("href", ""), isEcho)
	}
	for _, form := range page.Find("form[action]").EachIter() {
		g.code.addAddress("./"+form.AttrOr("action", ""), isEcho)
	}
	for _, control := range page.Find("input[name], button[name], select[name], textarea[name]").EachIter() {
		name := control.AttrOr("name", "")
		g.code.ready().names[name] = true
		g.content.addPair("Hx-Trigger-Name", name, isEcho)
		if control.Is("button, [type=hidden], [type=submit]") {
			g.code.addPair(name, control.AttrOr("value", ""), isEcho)
		} else {
			g.content.addPair(name, control.AttrOr("value", "on"), isEcho)
		}
		for _, option := range control.Find("option").EachIter() {
			g.content.addPair(name, option.AttrOr("value", words.Squeeze(option.Text())), isEcho)
		}
	}
	g.content.addPair("Hx-Current-Url", doc.URL.Scheme+"://"+doc.URL.Host+doc.URL.EscapedPath(), isEcho)
	for _, element := range page.Find("*").EachIter() {
		if id := element.AttrOr("id", ""); id != "" {
			for _, header := range elementHeaders {
				g.content.addPair(header, id, isEcho)
			}
		}
		for _, attribute := range element.Get(0).Attr {
			if name, isData := strings.CutPrefix(attribute.Key, "data-"); isData || strings.HasPrefix(name, "hx-") {
				g.content.addPair(name, attribute.Val, isEcho)
				g.content.addAddress(attribute.Val, isEcho)
			}
		}
	}
	for _, script := range page.Find("script:not([src]):not([type*=json])").EachIter() {
		g.AddScript(script.Text(), isEcho)
	}
}

var (
	scriptString = lazyregexp.New("\"(?:[^\"\\\\\n]|\\\\.){0,300}\"|'(?:[^'\\\\\n]|\\\\.){0,300}'|`[^`]{0,300}`")
	scriptPair   = lazyregexp.New(`([\w-]+)["']?\s*[:=,]\s*["']?([\w.-]+)`)
	scriptName   = lazyregexp.New(`[A-Za-z_$][\w$]*`)
	interpolated = lazyregexp.New(`\$\{[^}]*}`)
)

// AddScript adds the strings and names of a script.
func (g *Guest) AddScript(text string, isEcho Echo) {
	for _, literal := range scriptString().FindAllString(text, -1) {
		literal = interpolated().ReplaceAllString(literal[1:len(literal)-1], "")
		g.content.addPair("", literal, isEcho)
		g.code.addAddress(literal, isEcho)
	}
	for _, m := range scriptPair().FindAllStringSubmatch(text, -1) {
		if !isEcho(m[2]) {
			g.content.ready().pairs[[2]string{m[1], m[2]}] = true
		}
	}
	for _, name := range scriptName().FindAllString(text, -1) {
		if !isEcho(name) {
			g.code.ready().names[name] = true
		}
	}
	g.scripts = append(g.scripts, text)
}

// Settle returns the assessment as shareable if the site gives its constant to a guest, and otherwise as it was.
func (g *Guest) Settle(f skill.Assessment) skill.Assessment {
	inCode := g.code.holds(f.Constant, false)
	switch {
	case f.IsContested():
	case f.Standing == skill.Doubtful && inCode, f.Standing == skill.Unknown && (inCode || g.inScript(f.Value)):
		f.Standing, f.Evidence = skill.Shareable, "it is in the code or the forms that the site gives a guest"
	case f.Standing == skill.Unknown && g.content.holds(f.Constant, true):
		f.Standing, f.Evidence = skill.Shareable, "it is in a page that the site gives a guest"
	}
	return f
}

func (v *vocabulary) holds(c skill.Constant, underAnyName bool) bool {
	// A number or a very short word is in most pages by chance, so it counts only under its own name.
	isDistinct := len(c.Value) >= minPartBytes && !digits().MatchString(c.Value)
	switch c.Place {
	case skill.InPath:
		return v.segments[c.Value] && !digits().MatchString(c.Value)
	case skill.InName, skill.InField, skill.InFixed:
		return v.names[c.Value]
	default:
		return v.pairs[[2]string{c.Name, c.Value}] || underAnyName && isDistinct && v.values[c.Value]
	}
}

// inScript finds a piece of a query language, which a script's strings hold with other text around it.
func (g *Guest) inScript(value string) bool {
	const fewestWords = 3
	return len(words.InText(value)) >= fewestWords && slices.ContainsFunc(g.scripts, func(script string) bool {
		return strings.Contains(script, value)
	})
}

// SettleAll returns a learned skill with each of its unsettled constants that a guest is given made shareable.
func (g *Guest) SettleAll(s *skill.Skill) *skill.Skill {
	var settled []skill.Assessment
	for _, v := range sharing.Unsettled(s) {
		if a := g.Settle(v.Assessment); a.Standing == skill.Shareable {
			settled = append(settled, a)
		}
	}
	return sharing.Assessed(s, settled...)
}
