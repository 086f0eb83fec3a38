package learn

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var (
	donePhrases = lexicon.Named("effects/done")
	// messageKeys hold a site's own words to its user, and envelopeKeys its verdict on a request.
	messageKeys  = lexicon.Named("effects/messages")
	envelopeKeys = words.NewSet("ok success status result code error")
)

const (
	// A report of a write is short. Anything longer is content.
	longestMessage = 200
	longestReceipt = 2 << 10
	mostLeaves     = 8
	mostNotices    = 2

	// Pages report a write in the first kind of element, and in the second also anything else.
	successNotices = `[role=status], [class*=flash], [class*=toast], [class*=success], [id*=flash]`
	otherNotices   = `[role=alert], [class*=alert], [class*=notice], [class*=notification], .message, #message, .msg`
)

// responseFindings judges each call by its response. With several recordings a
// finding must hold in all, since data that happens to say "deleted" differs between them.
func responseFindings(takes []*take) map[*call][]skill.Finding {
	own := map[*call]skill.Finding{}
	for _, t := range takes {
		var previous *call
		for i, c := range t.calls {
			if t.isLaterHop(i) {
				continue
			}
			// The page after a script's POST reports on that POST.
			followsScriptsPost := previous != nil && previous.method != http.MethodGet && previous.kind != "document"
			reportsOnPrevious := followsScriptsPost && c.method == http.MethodGet &&
				len(track{c}.carried()) <= len(track{previous}.carried())
			if finding := c.judgeResponse(previous); finding.Weight != 0 && !reportsOnPrevious {
				own[c] = finding
			}
			previous = c
		}
	}
	found := map[*call][]skill.Finding{}
	for c, finding := range own {
		isAbsent := func(other *take) bool {
			twin := c.nearest(other.calls, nil)
			return other != c.take && twin != nil && own[twin].Weight == 0
		}
		if len(c.take.inputs) == 0 || !slices.ContainsFunc(takes, isAbsent) {
			found[c] = []skill.Finding{finding}
		}
	}
	return found
}

func (c *call) judgeResponse(previous *call) skill.Finding {
	if c.doc.Status == http.StatusCreated {
		return skill.Finding{Weight: skill.Proof, Text: "the site answered 201 Created"}
	}
	var finding skill.Finding
	switch format := c.doc.Format(); {
	case format == skill.HTML:
		finding = c.response().judgeNotices(previous)
	case format == skill.JSON && len(c.doc.Body) <= longestReceipt:
		finding = c.response().judgeReceipt()
	case format == skill.Text && len(c.doc.Body) <= longestMessage:
		finding = c.response().judgeMessage(c.doc.Text(), skill.Doubt)
	}
	if finding.Weight != 0 || c.method != http.MethodGet {
		return finding
	}
	from, err := url.Parse(c.effect.referer)
	switch {
	case c.redirected && err == nil && withoutFragment(from) == withoutFragment(c.doc.URL) && c.address().Path != c.doc.URL.Path:
		return skill.Finding{Weight: skill.Hint, Text: "it only sent the browser back to the page that it came from"}
	case (c.doc.Status == http.StatusNoContent || c.response().onlyAcknowledges()) && len(track{c}.carried()) > 0:
		return skill.Finding{Weight: skill.Hint, Text: "the site took the input and answered with no data"}
	}
	return skill.Finding{}
}

// A response is what the site answered, with the recording whose inputs and answer it may repeat.
type response struct {
	doc  *extract.Doc
	take *take
}

func (c *call) response() response { return response{c.doc, c.take} }

// judgeMessage weighs a text in which the site may say what it has just done.
func (r response) judgeMessage(message string, weight skill.Weight) skill.Finding {
	if len(message) > 3*longestMessage || len([]rune(message)) > longestMessage {
		return skill.Finding{}
	}
	text := lexicon.Prose(message)
	for _, m := range donePhrases.Find(text) {
		said, isTyped := text[m.Start:m.End].String(), false
		for _, value := range r.take.inputs {
			isTyped = isTyped || words.Holds(value, said)
		}
		if !isTyped {
			return skill.Finding{Weight: weight, Text: fmt.Sprintf("the site answered with %q", said)}
		}
	}
	return skill.Finding{}
}

// judgeSentence is judgeMessage for a text that may be a record's data. A sentence such as "The lamp
// was removed" raises doubt, while a word such as a status of "cancelled" is only a hint.
func (r response) judgeSentence(message string) skill.Finding {
	const shortestSentence = 3
	finding := r.judgeMessage(message, skill.Hint)
	if text := lexicon.Prose(message); finding.Weight != 0 && len(text) >= shortestSentence && !donePhrases.Has(text[:1]) {
		finding.Weight = skill.Doubt
	}
	return finding
}

func (r response) judgeNotices(previous *call) skill.Finding {
	isNew := func(text string) bool {
		return previous == nil || previous.doc.Format() != skill.HTML || !words.Holds(previous.doc.Readable(), text)
	}
	for _, kind := range []struct {
		selector string
		weight   skill.Weight
	}{{successNotices, skill.Proof}, {otherNotices, skill.Doubt}} {
		notices := r.doc.HTML().Find(kind.selector).Not("td, td *, tr, template *, [hidden]")
		if notices = notices.NotSelection(notices.Find(kind.selector)); notices.Length() > mostNotices {
			continue
		}
		for _, notice := range notices.EachIter() {
			text := extract.VisibleText(notice)
			if finding := r.judgeMessage(text, kind.weight); finding.Weight != 0 && isNew(text) {
				return finding
			}
		}
	}
	// A page may say it anywhere, but then the teacher gave it as the answer. In a list it is a row's data.
	finding := r.judgeSentence(r.take.answer)
	if finding.Weight == 0 || !words.Holds(r.doc.Readable(), r.take.answer) || !isNew(r.take.answer) ||
		words.Holds(extract.VisibleText(r.doc.HTML().Find("li, tr, dl, article, h1")), r.take.answer) {
		return skill.Finding{}
	}
	return finding
}

// judgeReceipt reads a small JSON object, such as {"deleted": true}. One with rows is data.
func (r response) judgeReceipt() (heaviest skill.Finding) {
	leaves := r.leaves()
	for _, leaf := range leaves {
		var finding skill.Finding
		text, isText := leaf.value.(string)
		switch {
		case isText && messageKeys.In(leaf.key):
			finding = r.judgeMessage(text, skill.Proof)
		case isText:
			finding = r.judgeSentence(text)
		}
		// A record may have a field such as "deleted" too, but it has more fields than a receipt.
		const mostReceiptLeaves = 3
		if said, _ := extract.Scalar(leaf.value); donePhrases.Is(leaf.key) && len(leaves) <= mostReceiptLeaves &&
			(said == "true" || r.take.isInput(said) || said != "0" && !isText && isID(said)) {
			finding = r.judgeMessage(leaf.key, skill.Doubt)
		}
		if finding.Weight > heaviest.Weight || finding.Weight == heaviest.Weight && finding.Text < heaviest.Text {
			heaviest = finding
		}
	}
	return heaviest
}

type jsonLeaf struct {
	key   string
	value any
}

// leaves returns the scalars of a small JSON object that holds no list, and nothing for any other response.
func (r response) leaves() (leaves []jsonLeaf) {
	if r.doc.Format() != skill.JSON || len(r.doc.Body) > longestReceipt {
		return nil
	}
	root, _ := r.doc.Data(skill.JSON)
	hasList := false
	extract.Walk(root, "", func(path string, value any) {
		switch extract.TypeOf(value) {
		case skill.TypeArray:
			hasList = true
		case skill.TypeObject:
		default:
			leaves = append(leaves, jsonLeaf{path[strings.LastIndex(path, "/")+1:], value})
		}
	})
	if hasList || len(leaves) > mostLeaves {
		return nil
	}
	return leaves
}

// onlyAcknowledges is true of a response such as {"ok": true}.
func (r response) onlyAcknowledges() bool {
	leaves := r.leaves()
	return len(leaves) > 0 && !slices.ContainsFunc(leaves, func(leaf jsonLeaf) bool {
		said, _ := extract.Scalar(leaf.value)
		return !envelopeKeys[strings.ToLower(leaf.key)] || !successWords[strings.ToLower(said)]
	})
}

// givesRows reports whether the response is JSON with a list of several records.
func (r response) givesRows() (found bool) {
	root, _ := r.doc.Data(skill.JSON)
	extract.Walk(root, "", func(_ string, value any) {
		rows, _ := value.([]any)
		found = found || len(rows) > 1 && extract.TypeOf(rows[0]) == skill.TypeObject
	})
	return found
}
