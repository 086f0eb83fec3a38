package plan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These match a name's words, run together.
var (
	pageName   = lazyregexp.New(`^(page(number|num|no|index)?|paged|currentpage)$`)
	offsetName = lazyregexp.New(`^(page)?(offset|skip|startindex|startat)$`)
	sizeName   = lazyregexp.New(`^(page)?(size|limit)$|^(perpage|maxresults|example|top|first)$`)
	sortName   = lazyregexp.New(`^(sort(by|order|dir|direction|desc)?|order(by|ing)?|direction)$`)
	cursorName = lazyregexp.New(`^(page)?(cursor|after|next)$|^(next)?pagetoken$|^(next|continuation)(token)?$|^startingafter$`)
	nextField  = lazyregexp.New(`^(odata)?next(page)?(url|uri|link|href|cursor|token)?$|^(endcursor|cursor|after|continuation(token)?)$`)
	nextText   = lazyregexp.New(`(?i)^(next( page)?|older( posts| entries)?|more results)\W{0,3}$`)
)

func joined(name string) string { return strings.Join(words.Of(name), "") }

const maxRouteCalls = 50

const pageStart = "Where the page starts."

// siblings returns the calls of the outcome's route, the outcome's own first.
func siblings(t decode.Series) []*decode.Call {
	found := slices.Clone(t)
	var examples []*decode.Example
	for _, c := range t {
		if slices.Contains(examples, c.Example) {
			continue
		}
		examples = append(examples, c.Example)
		key := c.RouteKey(nil)
		for _, other := range c.Example.Calls {
			if len(found) < maxRouteCalls && len(other.Segments()) == len(c.Segments()) && !slices.Contains(found, other) &&
				other.RouteKey(nil) == key {
				found = append(found, other)
			}
		}
	}
	return found
}

// paging opens a read's sorting and paging to the caller, and says how its pages follow each other.
func (p *plan) paging() *skill.Paging {
	list, ok := listIn(p.result)
	if !ok || p.writes() {
		return nil
	}
	siblings := siblings(p.Outcome)
	options := p.options(siblings)
	paging := &skill.Paging{List: list}
	var next []string
	for _, c := range siblings {
		root, _ := c.Doc.Data(skill.JSON)
		walkEnvelope(root, "", func(path string, node any) {
			switch name := joined(decode.LastKey(path)); {
			case !c.Example.IsShape(path):
			case extract.MoreField().MatchString(name) && extract.TypeOf(node) == skill.TypeBoolean:
				paging.More = cmp.Or(paging.More, path)
			case extract.TotalField().MatchString(name) && extract.TypeOf(node) == skill.TypeNumber:
				paging.Total = cmp.Or(paging.Total, path)
			case isNextField(path) && !slices.Contains(next, path):
				next = append(next, path)
			}
		})
	}
	if !byLink(paging, siblings, next) && !p.byCursor(paging, siblings, next) && !byNumber(paging, options, siblings) &&
		!p.byTurn(paging, siblings) && !p.byNullCursor(paging, next) && !byUnfollowedCursor(paging, siblings, next) {
		return nil
	}
	for _, o := range options {
		if sizeName().MatchString(joined(o.wire)) {
			paging.Size = o.input
		}
	}
	return paging
}

func isNextField(path string) bool {
	return nextField().MatchString(joined(decode.LastKey(path))) || strings.HasSuffix(path, "/next/href")
}

// walkEnvelope visits the scalars and nulls that lie around a response's lists.
func walkEnvelope(node any, path string, visit func(path string, node any)) {
	members, isObject := node.(map[string]any)
	if _, isList := node.([]any); !isObject && !isList {
		visit(path, node)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if strings.Count(path, "/") < answer.MaxFieldDepth {
			walkEnvelope(members[key], extract.Child(path, key), visit)
		}
	}
}

// listIn returns where the result's rows are, if it has any. A whole response has them in its one outermost list.
func listIn(result skill.Outcome) (string, bool) {
	if from := result.From; from.Rows != "" || from.In != skill.JSON || from.Path != "" {
		return "", from.Rows != ""
	}
	var lists []string
	for _, field := range result.Fields {
		if field.Type == skill.TypeArray && !strings.Contains(field.Path, "/*") && !strings.Contains(field.Path, "/~") {
			lists = append(lists, field.Path)
		}
	}
	if len(lists) != 1 {
		return "", false
	}
	return lists[0], true
}

// An option is a parameter that the caller may set.
type option struct{ wire, input string }

// options makes an optional input of each sort or paging parameter that any call of the route sent.
func (p *plan) options(siblings []*decode.Call) []option {
	var options []option
	for _, c := range siblings {
		for _, s := range c.Slots {
			name := joined(s.Name)
			_, err := strconv.ParseUint(s.Value, 10, 20)
			counts := err == nil && (pageName().MatchString(name) || offsetName().MatchString(name) || sizeName().MatchString(name))
			if s.Place == decode.InPath || s.Place == decode.InHeader ||
				slices.ContainsFunc(options, func(o option) bool { return o.wire == s.Name }) ||
				(!counts && !sortName().MatchString(name)) {
				continue
			}
			in := skill.Input{Type: skill.TypeString, Description: "The sort order."}
			if counts {
				in = skill.Input{Type: skill.TypeInteger, Description: pageStart}
				if sizeName().MatchString(name) {
					in.Description = "The most rows in a page."
				}
			}
			if input := p.open(s, in); input != "" {
				options = append(options, option{s.Name, input})
			}
		}
	}
	return options
}

// open returns the optional input that fills a parameter of the outcome's step. It makes one if it can.
func (p *plan) open(s decode.Slot, in skill.Input) string {
	c, step := p.Outcome[0], p.steps[p.Outcome[0]]
	label := decode.Identifier(s.Name, "option")
	if c.Example.HoldsData(s.Name) {
		return ""
	}
	declare := func() template.Ref {
		in.Name = p.names.Claim(label)
		p.inputs = append(p.inputs, in)
		return template.Ref{Scope: template.Input, Name: in.Name}
	}
	if at := slices.IndexFunc(
		p.inputs,
		func(known skill.Input) bool { return known.Name == label },
	); at >= 0 &&
		slices.Contains(step.Uses(template.Input), label) {
		known := &p.inputs[at]
		// Pages that were browsed one after another made the parameter look required.
		if _, typed := c.Example.Inputs[label]; !typed && known.Required && s.Place == decode.InQuery {
			known.Required = false
		} else if !typed && known.Required && in.Type == skill.TypeInteger {
			known.Required, known.Default = false, s.Value
		}
		known.Description = in.Description
		return label
	}
	switch s.Place {
	case decode.InQuery:
		at := slices.IndexFunc(step.Query, func(pair skill.Pair) bool { return pair.Name == s.Name })
		if at < 0 {
			step.Query = append(step.Query, skill.Pair{Name: template.Literal(s.Name), Value: declare().String()})
		} else if in.Default = step.Query[at].Value; !strings.Contains(in.Default, "${") && (in.Default == "" || in.Check(in.Default) == nil) {
			step.Query[at].Value = declare().String()
		}
	case decode.InField:
		if step.Body == nil {
			break
		}
		fields := step.Body.Fields
		if at := slices.IndexFunc(fields, func(pair skill.Pair) bool { return pair.Name == s.Name }); at >= 0 && in.Description == pageStart {
			if in.Default = fields[at].Value; !strings.Contains(in.Default, "${") && (in.Default == "" || in.Check(in.Default) == nil) {
				fields[at].Value = declare().String()
			}
		}
	case decode.InJSON:
		if step.Body != nil && step.Body.Kind == skill.JSON {
			step.Body.Text = openMember(step.Body.Text, s.Name, &in, declare)
		}
	}
	return in.Name
}

// openMember puts an input in place of a JSON member that is null, empty or a whole number.
func openMember(body, key string, in *skill.Input, declare func() template.Ref) string {
	found := regexp.MustCompile(`[{,]\s*"`+regexp.QuoteMeta(key)+`"\s*:\s*(null|""|\d+)\s*[,}]`).FindAllStringSubmatchIndex(body, 2)
	if len(found) != 1 {
		return body
	}
	from, to := found[0][2], found[0][3]
	if body[from:to] == `""` {
		if in.Description != pageStart || in.Type != skill.TypeString {
			return body
		}
		return body[:from+1] + declare().String() + body[to-1:]
	}
	filter := "nullable"
	if isNumber := body[from:to] != "null"; isNumber != (in.Type == skill.TypeInteger) {
		return body
	} else if isNumber {
		in.Default, filter = body[from:to], "bare"
	}
	ref := declare()
	ref.Filters = []string{filter}
	return body[:from] + ref.String() + body[to:]
}

func byLink(paging *skill.Paging, siblings []*decode.Call, next []string) bool {
	var proposed []skill.Selector
	for _, path := range next {
		proposed = append(proposed, skill.Selector{In: skill.JSON, Path: path})
	}
	for _, c := range siblings {
		if strings.Contains(strings.Join(c.Doc.Header.Values("Link"), ","), `rel="next"`) {
			paging.By, paging.Next = skill.ByLink, &skill.Selector{In: skill.Header, Path: "Link"}
			return true
		}
		for _, from := range slices.Concat(proposed, nextAnchors(c.Doc)) {
			found, _ := c.Doc.Values(from, nil) // No selector here has a placeholder.
			if len(found) > 0 && isNextPage(c.Doc, found[0].Value) {
				paging.By, paging.Next = skill.ByLink, &from
				return true
			}
		}
	}
	return false
}

func nextAnchors(doc *extract.Doc) []skill.Selector {
	if doc.Format() != skill.HTML {
		return nil
	}
	proposed := []skill.Selector{{In: skill.HTML, Path: `[rel="next"][href]`, Attr: "href"}}
	for _, a := range doc.HTML().Find("a[href]").EachIter() {
		if text := words.Squeeze(a.Text()); nextText().MatchString(text) {
			return append(
				proposed,
				skill.Selector{In: skill.HTML, Rows: "a[href]", Where: []skill.Match{{Is: skill.Equals, Value: template.Literal(text)}}, Attr: "href"},
			)
		}
	}
	return proposed
}

// isNextPage tells a link to more of this list from a cursor, and from a link to the next article.
func isNextPage(doc *extract.Doc, link string) bool {
	target, err := doc.URL.Parse(link)
	return err == nil && target.Host == doc.URL.Host &&
		(target.Path == doc.URL.Path && strings.Contains(link, "?") || strings.Contains(link, "/page/"))
}

func (p *plan) byCursor(paging *skill.Paging, siblings []*decode.Call, next []string) bool {
	for _, path := range next {
		from := skill.Selector{In: skill.JSON, Path: path}
		given := words.Set{}
		for _, c := range siblings {
			if found, _ := c.Doc.Values(from, nil); len(found) == 1 && !extract.IsBlank(found[0].Value) {
				given[found[0].Value] = true
			}
		}
		for _, c := range siblings {
			for _, s := range c.Slots {
				if cursorName().MatchString(joined(s.Name)) && s.Place != decode.InPath && (given[s.Value] || s.Value == "") {
					paging.Input = cmp.Or(paging.Input, p.open(s, skill.Input{Type: skill.TypeString, Description: pageStart}))
				}
			}
		}
		if paging.Input != "" {
			paging.By, paging.Next = skill.ByCursor, &from
			return true
		}
	}
	return false
}

// byTurn pages as a recording was seen to, whatever the site calls its position.
func (p *plan) byTurn(paging *skill.Paging, siblings []*decode.Call) bool {
	later := turnsIn(p.Outcome.Examples()...)
	for _, c := range siblings {
		t := later[c]
		if t.by != skill.ByCursor && t.by != skill.ByOffset {
			continue
		}
		in := skill.Input{Type: skill.TypeString, Description: pageStart}
		if t.by == skill.ByOffset || t.slot.Bare && t.first.Has(t.slot.Name) {
			in.Type = skill.TypeInteger
		}
		if body := p.steps[p.Outcome[0]].Body; t.slot.Place == decode.InJSON && !t.slot.Bare && body != nil {
			body.Text = withNullMember(body.Text, c, t.slot.Name)
		}
		if paging.Input = p.open(t.slot, in); paging.Input == "" {
			continue
		}
		if paging.By = t.by; t.by == skill.ByCursor {
			paging.Next = &skill.Selector{In: skill.JSON, Path: t.given}
		}
		return true
	}
	return false
}

// withNullMember gives the first page's body the member that only a later page's has, if that is at its top or among
// its GraphQL variables.
func withNullMember(body string, later *decode.Call, key string) string {
	member := `"` + template.Literal(template.JSONText(key)) + `":`
	if strings.Contains(body, member) {
		return body
	}
	sent := later.Step(func(s decode.Slot) (skill.Pair, bool) { return skill.Pair{Value: s.Literal(s.Value)}, true }).Body
	root, _ := codec.ParseJSON(sent.Text) // A body that cannot be read has no member.
	for pointer, opening := range map[string]string{"": `^\s*\{\s*`, "/variables": `"variables"\s*:\s*\{\s*`} {
		at := regexp.MustCompile(opening).FindStringIndex(body)
		if at == nil || len(extract.At(root, extract.Child(pointer, key))) != 1 {
			continue
		}
		if member += "null"; !strings.HasPrefix(body[at[1]:], "}") {
			member += ","
		}
		return body[:at[1]] + member + body[at[1]:]
	}
	return body
}

var nullMember = lazyregexp.New(`"(\w+)"\s*:\s*null\b`)

// byNullCursor needs no second page: the request has one empty place for a cursor, and the response one cursor to give.
func (p *plan) byNullCursor(paging *skill.Paging, next []string) bool {
	body := p.steps[p.Outcome[0]].Body
	if body == nil || len(next) != 1 {
		return false
	}
	var places []string
	for _, member := range nullMember().FindAllStringSubmatch(body.Text, -1) {
		if cursorName().MatchString(joined(member[1])) {
			places = append(places, member[1])
		}
	}
	if len(places) > 1 {
		// Beside a cursor, "after" is a filter.
		places = slices.DeleteFunc(places, func(name string) bool { return name == "after" })
	}
	if len(places) != 1 {
		return false
	}
	paging.Input = p.open(decode.Slot{Place: decode.InJSON, Name: places[0]}, skill.Input{Type: skill.TypeString, Description: pageStart})
	if paging.Input != "" {
		paging.By, paging.Next = skill.ByCursor, &skill.Selector{In: skill.JSON, Path: next[0]}
	}
	return paging.Input != ""
}

// byUnfollowedCursor takes a cursor that has no known place in the request. It can only show that there is more.
func byUnfollowedCursor(paging *skill.Paging, siblings []*decode.Call, next []string) bool {
	for _, path := range next {
		from, name := skill.Selector{In: skill.JSON, Path: path}, joined(decode.LastKey(path))
		isGiven := slices.ContainsFunc(siblings, func(c *decode.Call) bool {
			found, _ := c.Doc.Values(from, nil) // The selector has no placeholder.
			return len(found) == 1 && !extract.IsBlank(found[0].Value)
		})
		if isGiven && (strings.HasSuffix(name, "token") ||
			strings.HasSuffix(name, "cursor") && name != "cursor" && (name != "endcursor" || paging.More != "")) {
			paging.By, paging.Next = skill.ByCursor, &from
			return true
		}
	}
	return false
}

func byNumber(paging *skill.Paging, options []option, siblings []*decode.Call) bool {
	for _, o := range options {
		if name := joined(o.wire); offsetName().MatchString(name) {
			paging.By, paging.Input = skill.ByOffset, o.input
		} else if pageName().MatchString(name) {
			paging.By, paging.Input, paging.First = skill.ByPage, o.input, 1
			// Pages count from 0 if one says so, or if page 1 came after a call that named none.
			sent := func(c *decode.Call, value string) bool {
				return slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return s.Name == o.wire && s.Value == value })
			}
			if slices.ContainsFunc(siblings, func(c *decode.Call) bool {
				plain := siblings[0]
				return sent(c, "0") ||
					sent(c, "1") && !plain.Has(o.wire) && plain.Example == c.Example && len(c.Slots) == len(plain.Slots)+1 &&
						c.Doc.Readable() != plain.Doc.Readable()
			}) {
				paging.First = 0
			}
		}
	}
	return paging.By != ""
}
