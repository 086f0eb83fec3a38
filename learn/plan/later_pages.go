package plan

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// A turn is how a call asked for the page after an earlier call's.
type turn struct {
	// first is the call for the list's first page.
	first *decode.Call
	// by is a way of paging. Unless that is by link, slot carries the position.
	by   string
	slot decode.Slot
	// given is where the page before held the cursor.
	given string
}

// turns holds each call that asks for a later page of a list.
type turns map[*decode.Call]turn

func turnsIn(examples ...*decode.Example) turns {
	found := turns{}
	for _, example := range examples {
		for i, c := range example.Calls {
			for _, before := range slices.Backward(example.Calls[max(0, i-maxRouteCalls):i]) {
				if t, ok := turnBetween(before, c); ok {
					if t.first = before; found.has(before) {
						t.first = found[before].first
					}
					found[c] = t
					break
				}
			}
		}
	}
	return found
}

var laterPage = lexicon.Named("tasks/later-page")

// turnsBeyondTask is empty if the teacher asked for a later page, which the first one must then never stand for. An
// intent without such words proves nothing: see refuseLaterAnswer.
func turnsBeyondTask(examples []*decode.Example, intent string) turns {
	if laterPage.Has(lexicon.Prose(intent)) {
		return turns{}
	}
	return turnsIn(examples...)
}

// refuseLaterAnswer asks what is meant by an answer that only a later page held. The teacher may want that page, or the
// last one, or may have turned it to see the whole list. The recordings are the same, and each guess is wrong for the others.
func refuseLaterAnswer(recording int) error {
	return refusal.New(refusal.CodeWhichPage, "in recording %d the answer is on a later page of a list, and not on its first. "+
		`If the task is to show that very page, put "second page" or "later page" in the intent. If it is to read the list, `+
		"give an answer that has the first page's rows, or go back to that page before you finish", recording)
}

func (ts turns) has(c *decode.Call) bool { return ts[c].first != nil }

// firstPages puts its list's first page in the place of each later one.
func (ts turns) firstPages(series decode.Series) decode.Series {
	for i, c := range series {
		if ts.has(c) {
			series[i] = ts[c].first
		}
	}
	return series
}

var cursorWord = lazyregexp.New(`next|cursor|token|after|continu|marker|last`)

// turnBetween reports whether c asks for the page after before's: it follows that page's link, or differs from that
// request in its position alone.
func turnBetween(before, c *decode.Call) (turn, bool) {
	if c.Method != before.Method || c.Origin != before.Origin || c.Effect.Own == effects.Writes || !c.SameRoute(before) {
		return turn{}, false
	}
	rows := longestList(before.Doc)
	moved := slotsChanged(before, c)
	// A position that the teacher typed is the task's own.
	isTyped := func(s decode.Slot) bool {
		return slices.Contains(slices.Collect(maps.Values(c.Example.Inputs)), s.Value) && !cursorName().MatchString(joined(s.Name)) &&
			!slices.ContainsFunc(before.Slots, func(old decode.Slot) bool { return old.Value == s.Value })
	}
	if len(moved) == 0 || rows == 0 && c.Writes || slices.ContainsFunc(moved, isTyped) {
		return turn{}, false
	}
	if slices.ContainsFunc(nextLinks(before), func(link string) bool { return isLinkTo(before, link, c) }) {
		return turn{by: skill.ByLink}, true
	}
	// A later page often names the size that the first left to the site.
	moved = slices.DeleteFunc(moved, func(s decode.Slot) bool { return sizeName().MatchString(joined(s.Name)) && !before.Has(s.Name) })
	if len(moved) != 1 || moved[0].Place == decode.InPath {
		return turn{}, false
	}
	t := turn{slot: moved[0]}
	if t.given = cursorPath(before, t.slot.Value); t.given != "" && rows > 0 {
		t.by = skill.ByCursor
		return t, true
	}
	from := 0
	if at := slices.IndexFunc(before.Slots, func(s decode.Slot) bool { return s.Key() == t.slot.Key() }); at >= 0 {
		from, _ = strconv.Atoi(before.Slots[at].Value)
	}
	to, _ := strconv.Atoi(t.slot.Value)
	switch name := joined(t.slot.Name); {
	case to <= from:
	case pageName().MatchString(name) && (to > 1 || before.Has(t.slot.Name) || c.Doc.Readable() != before.Doc.Readable()):
		t.by = skill.ByPage
	case offsetName().MatchString(name), (name == "from" || name == "start") && to-from == rows:
		t.by = skill.ByOffset
	}
	return t, t.by != ""
}

// slotsChanged returns the values of c that before did not send, or nil if c leaves out any that it did.
func slotsChanged(before, c *decode.Call) (changed []decode.Slot) {
	sent := map[string]string{}
	for _, s := range before.Slots {
		if s.Place != decode.InHeader {
			sent[s.Key()] = s.Value
		}
	}
	for _, s := range c.Slots {
		old, known := sent[s.Key()]
		isCacheBuster := s.Name == "_"
		if delete(sent, s.Key()); s.Place != decode.InHeader && !isCacheBuster && (!known || old != s.Value) {
			changed = append(changed, s)
		}
	}
	if len(sent) > 0 {
		return nil
	}
	return changed
}

func longestList(doc *extract.Doc) (rows int) {
	root, _ := doc.Data(skill.JSON)
	extract.WalkKeyed(root, "", nil, func(path string, node any) {
		if list, isList := node.([]any); isList && !strings.Contains(path, "/*") {
			rows = max(rows, len(list))
		}
	})
	return rows
}

// cursorPath returns where, around its rows, a response gave a value as the place to go on from.
func cursorPath(c *decode.Call, value string) (found string) {
	root, _ := c.Doc.Data(skill.JSON)
	walkEnvelope(root, "", func(path string, node any) {
		text, _ := extract.Scalar(node)
		name := joined(decode.LastKey(path))
		if text == value && value != "" && found == "" && cursorWord().MatchString(name) && name != "lastpage" && c.Example.IsShape(path) {
			found = path
		}
	})
	return found
}

// nextLinks returns what a response gives as the address of its next page.
func nextLinks(c *decode.Call) (links []string) {
	root, _ := c.Doc.Data(skill.JSON)
	walkEnvelope(root, "", func(path string, node any) {
		if link, isText := node.(string); isText && isNextField(path) {
			links = append(links, link)
		}
	})
	for _, from := range nextAnchors(c.Doc) {
		found, _ := c.Doc.Values(from, nil) // No selector here has a placeholder.
		for _, link := range found {
			links = append(links, link.Value)
		}
	}
	for link := range strings.SplitSeq(strings.Join(c.Doc.Header.Values("Link"), ","), "<") {
		if address, rest, _ := strings.Cut(link, ">"); strings.Contains(rest, `rel="next"`) {
			links = append(links, address)
		}
	}
	return links
}

func isLinkTo(from *decode.Call, link string, c *decode.Call) bool {
	target, err := from.Doc.URL.Parse(link)
	return err == nil && isNextPage(from.Doc, link) && target.Path == c.Doc.URL.Path &&
		urlquery.Of(target).Encode() == urlquery.Of(c.Doc.URL).Encode()
}

// narrowAnswer leaves of an answer that came from a list's later pages what its first page gave. A skill asks for the
// first page, and gets the others by its paging, however many the teacher opened. It reports whether the answer had
// nothing of the first page.
func (ts turns) narrowAnswer(example *decode.Example) (wasLaterOnly bool) {
	lists := map[*decode.Call]words.Set{}
	for _, c := range example.Calls {
		if first := ts[c].first; first != nil {
			if lists[first] == nil {
				lists[first] = words.Set{}
			}
			maps.Copy(lists[first], c.Vocabulary())
		}
	}
	if len(lists) == 0 {
		return false
	}
	shown := words.NewSet(example.Answer)
	var source *decode.Call
	best := 0.0
	for _, c := range slices.DeleteFunc(slices.Clone(example.Calls), ts.has) {
		held := words.Set{}
		maps.Copy(held, c.Vocabulary())
		maps.Copy(held, lists[c])
		if share := answer.Share(shown, held); share >= best {
			source, best = c, share
		}
	}
	later := lists[source]
	if later == nil || best < answer.MinCoverage {
		return false
	}
	pieces := strings.Split(strings.TrimSpace(example.Answer), "\n")
	if len(pieces) == 1 {
		pieces = strings.Fields(example.Answer)
	}
	lead := func(piece string) float64 {
		own := words.NewSet(piece)
		return answer.Share(own, source.Vocabulary()) - answer.Share(own, later)
	}
	isLater := func(piece string) bool { return lead(piece) < 0 }
	// A few words of the first page may be in any answer by chance, as a number in "rows 21 to 40" is.
	const byChance = 0.25
	showsFirst := shareShown(source.Vocabulary(), later, shown) > byChance*shareShown(later, source.Vocabulary(), shown)
	switch {
	case !slices.ContainsFunc(pieces, isLater):
	case showsFirst && slices.ContainsFunc(pieces, func(piece string) bool { return lead(piece) > 0 }):
		example.Answer = strings.Join(slices.DeleteFunc(pieces, isLater), "\n")
	default:
		// The later page took the first one's place, so the first one's rows are known only as what it alone holds.
		example.Answer = strings.Join(slices.DeleteFunc(words.InText(rowsText(source)), func(word string) bool { return later[word] }), " ")
		return true
	}
	return false
}

// shareShown returns how much an answer shows of the words that one page has and another lacks.
func shareShown(page, other, shown words.Set) float64 {
	own := maps.Clone(page)
	maps.DeleteFunc(own, func(word string, _ bool) bool { return other[word] })
	return answer.Share(own, shown)
}

// rowsText leaves out the envelope of a JSON list.
func rowsText(c *decode.Call) string {
	if c.Doc.Format() != skill.JSON {
		return c.Doc.Readable()
	}
	var lists []any
	root, _ := c.Doc.Data(skill.JSON)
	extract.WalkKeyed(root, "", nil, func(path string, node any) {
		if _, isList := node.([]any); isList && !strings.Contains(path, "/*") {
			lists = append(lists, node)
		}
	})
	return extract.Flatten(lists)
}
