package replay

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// MaxPages is the most pages that one call reads.
const MaxPages = 100

// CannotReadOn is the advice for a list that goes on where its skill cannot follow.
const CannotReadOn = "The list may go on, and this skill cannot read the rest. " +
	"Use narrower inputs, or teach it again and open the list's second page."

// maxJoinedBytes bounds the responses whose rows one result holds.
const maxJoinedBytes = 64 << 20

// byLinkHeader is the paging of a skill that has none. Any list may have a Link header, even if no recording showed one.
var byLinkHeader = &skill.Paging{By: skill.ByLink}

// A pager is a run's place among the pages.
type pager struct {
	*run
	paging *skill.Paging
	// seen counts the site's rows up to the end of the current page. longest is the most rows that one page has had.
	seen, longest int
}

// followPages joins the rows of as many pages as the call allows, and notes whether there are more.
func (x *run) followPages(ctx context.Context, doc *extract.Doc, answer extract.Answer) (extract.Answer, error) {
	x.result.Pages, x.result.More, x.canReadOn = 0, false, false
	p := &pager{run: x, paging: cmp.Or(x.skill.Paging, byLinkHeader)}
	if from := x.skill.Outcome.From; x.skill.Paging == nil {
		if x.wrote && !x.unproven || from.Rows == "" {
			return answer, nil
		}
		if x.mayWrite() || !nextLink().MatchString(strings.Join(doc.Header.Values("Link"), ", ")) {
			// The skill cannot ask for another page, but its caller must not take the first for the whole list.
			x.result.More = extract.Continues(doc, from)
			return answer, nil
		}
	}
	if x.mayWrite() {
		// The caller confirmed one write, and each further page would send it again.
		x.call.Pages = 1
	}
	// A second try on a new session starts from the caller's page again.
	defer func(inputs map[string]string) { x.call.Inputs = inputs }(x.call.Inputs)
	x.call.Inputs = maps.Clone(x.call.Inputs)
	lists, size, fetched := []any{p.rows(answer)}, len(doc.Body), map[string]bool{}
	for x.result.Pages = 1; ; x.result.Pages++ {
		next, certain, err := p.next(ctx, doc, answer)
		if err != nil {
			return answer, err
		}
		hasNext := next != "" && !fetched[next]
		x.result.More = hasNext || next == "" && certain
		atLimit := x.result.Pages >= x.call.Pages || size > maxJoinedBytes
		canAsk := p.paging.By == skill.ByLink || p.paging.Input != ""
		if !hasNext || atLimit || !canAsk {
			x.canReadOn = hasNext && canAsk && !x.mayWrite() && x.result.Pages < MaxPages && size <= maxJoinedBytes
			break
		}
		fetched[next] = true
		page, more, err := p.read(ctx, doc, next)
		// Some sites refuse a page past the last, and others repeat the last.
		repeated := err == nil && !more.Empty && reflect.DeepEqual(p.rows(more), p.rows(answer))
		refused := err != nil && !certain && asFailure(err).code == CodeNotFound
		if repeated || refused {
			x.result.More = certain
			break
		}
		if err != nil {
			return answer, err
		}
		doc, answer, lists, size = page, more, append(lists, p.rows(more)), size+len(page.Body)
	}
	if x.result.Pages == 1 {
		return answer, nil
	}
	return joinPages(answer.Value, p.paging.List, lists)
}

// joinPages returns the last page's answer with the rows of all the lists at a pointer.
func joinPages(last any, pointer string, lists []any) (extract.Answer, error) {
	var joined codec.List
	for _, list := range lists {
		for row := range codec.Items(list) {
			joined.Add(row)
		}
	}
	rows, err := joined.Value()
	return extract.Answer{Value: withList(last, pointer, rows), Empty: joined.Len() == 0}, err
}

// rows returns the list in a page's answer, or nil.
func (p *pager) rows(answer extract.Answer) any {
	if found := extract.At(answer.Value, p.paging.List); len(found) == 1 && codec.IsList(found[0]) {
		return found[0]
	}
	return nil
}

var unescapeKey = strings.NewReplacer("~1", "/", "~0", "~")

// withList returns value with rows at a pointer. The rest of value is the last page's,
// so that a cursor in it leads to the first page that was not read.
func withList(value any, pointer string, rows any) any {
	if pointer == "" {
		return rows
	}
	key, rest := pointer[1:], ""
	if at := strings.Index(key, "/"); at >= 0 {
		key, rest = key[:at], key[at:]
	}
	key = unescapeKey.Replace(key)
	members := maps.Collect(codec.Members(codec.Shallow(value)))
	members[key] = withList(members[key], rest, rows)
	return members
}

var nextLink = lazyregexp.New(`(?i)<([^>]*)>[^<]*?;\s*rel\s*=\s*(?:"(?:[^"]*\s)?next[\s"]|next\b)`)

// next returns the page, offset, cursor or link of the next page, or "" if there is none.
// certain says that the site itself said that there is more.
func (p *pager) next(ctx context.Context, doc *extract.Doc, answer extract.Answer) (next string, certain bool, err error) {
	flag := jsonScalar(doc, p.paging.More)
	if flag == "false" || flag == "0" {
		return "", false, nil
	}
	certain = flag == "true" || flag == "1"
	switch {
	case p.paging.By == skill.ByPage || p.paging.By == skill.ByOffset:
		next, certain = p.nextNumber(doc, answer, certain)
		return next, certain, nil
	case p.paging.Next == nil || p.paging.Next.In == skill.Header && strings.EqualFold(p.paging.Next.Path, "Link"):
		if m := nextLink().FindStringSubmatch(strings.Join(doc.Header.Values("Link"), ", ")); m != nil {
			next = m[1]
		}
	default:
		if err := checkSelectorCost(ctx, doc, *p.paging.Next); err != nil {
			return "", false, err
		}
		found, err := doc.Values(*p.paging.Next, p.lookup(p.last().Step))
		if err != nil {
			return "", false, err
		}
		if len(found) > 0 && !extract.IsBlank(found[0].Value) && found[0].Value != "#" {
			next = found[0].Value
		}
	}
	return next, certain || next != "", nil
}

func (p *pager) nextNumber(doc *extract.Doc, answer extract.Answer, certain bool) (string, bool) {
	count := codec.Len(p.rows(answer))
	if from := p.skill.Outcome.From; len(from.Where) > 0 {
		// The site counts all its rows, and not only those that the skill's filter keeps. A table's header is not a row.
		count = 0
		for row := range doc.EachRow(from) {
			if p.skill.Outcome.As != skill.AsTable || row.Element.ChildrenFiltered("td").Length() > 0 {
				count++
			}
		}
	}
	at, err := strconv.Atoi(p.call.Inputs[p.paging.Input])
	if err != nil {
		at = p.paging.First
	}
	size, _ := strconv.Atoi(p.call.Inputs[p.paging.Size])
	next, before := at+count, at-p.paging.First
	if p.paging.By == skill.ByPage {
		next, before = at+1, before*cmp.Or(size, count)
	}
	if p.result.Pages == 1 {
		p.seen = before
	}
	p.seen, p.longest = p.seen+count, max(p.longest, count)
	// A short page is usually the last. But a site may cap the size that was asked for, and caps are round numbers,
	// so a page of 10, 25 or 50 rows may have another after it.
	mayGoOn := count == p.longest && (count >= size || count%10 == 0 || count%25 == 0)
	if total, err := strconv.Atoi(jsonScalar(doc, p.paging.Total)); err == nil {
		mayGoOn = p.seen < total
		certain = certain || mayGoOn
	}
	if count == 0 || (!certain && !mayGoOn) {
		return "", false
	}
	return strconv.Itoa(next), certain
}

func jsonScalar(doc *extract.Doc, pointer string) string {
	root, _ := doc.Data(skill.JSON)
	if found := extract.At(root, pointer); pointer != "" && len(found) == 1 {
		text, _ := extract.Scalar(found[0])
		return text
	}
	return ""
}

func (p *pager) read(ctx context.Context, previous *extract.Doc, next string) (*extract.Doc, extract.Answer, error) {
	step := p.last()
	if p.paging.By != skill.ByLink {
		p.call.Inputs[p.paging.Input] = next
	}
	request, err := renderFirst(p.withoutUnset(step.Step), p.lookup(step.Step))
	if err == nil && p.paging.By == skill.ByLink {
		if request.URL, err = checkedLink(previous, step.Step, next); err == nil {
			err = p.checkNotShunned(step.Step, request.URL)
		}
		request.isLink = true
	}
	if err != nil {
		return nil, extract.Answer{}, err
	}
	doc, err := p.complete(ctx, step, request)
	if err != nil {
		return nil, extract.Answer{}, err
	}
	answer, err := p.answer(ctx, doc)
	return doc, answer, err
}

// checkedLink resolves a link that may be hostile. It must be a read of the step's own origin,
// since it is requested with the step's headers.
func checkedLink(doc *extract.Doc, step skill.Step, link string) (string, error) {
	target, err := doc.URL.Parse(link)
	if err != nil {
		return "", fail(CodeChanged, "%s links to a malformed next page", label(step))
	}
	target.User = nil
	// The previous page's path and parameters have been judged already, so only what the link adds is judged now.
	added, samePath := skill.Step{Method: step.Method, Path: target.EscapedPath(), Body: step.Body}, target.Path == doc.URL.Path
	if samePath {
		added = skill.Step{Method: http.MethodGet, Path: "/"}
	}
	before := urlquery.Of(doc.URL)
	for name, values := range urlquery.Of(target) {
		for _, value := range values {
			if !samePath || !slices.Contains(before[name], value) {
				added.Query = append(added.Query, skill.Pair{Name: template.Literal(name), Value: template.Literal(value)})
			}
		}
	}
	if origin, _ := skill.OriginOf(target.String()); origin != step.Origin || effects.StepMayWrite(added) {
		return "", fail(CodeRedirect, "the next page of %s is on another origin, or is no read", label(step))
	}
	return target.String(), nil
}
