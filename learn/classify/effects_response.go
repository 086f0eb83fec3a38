package classify

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// SuccessWords are how an envelope says that a request worked.
var SuccessWords = words.NewSet("ok success true")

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
func responseFindings(examples []*decode.Example) map[*decode.Call][]skill.Finding {
	own := map[*decode.Call]skill.Finding{}
	for _, t := range examples {
		var previous *decode.Call
		for i, c := range t.Calls {
			if t.IsLaterHop(i) {
				continue
			}
			// The page after a script's POST reports on that POST.
			followsScriptsPost := previous != nil && previous.Method != http.MethodGet && previous.Kind != "document"
			reportsOnPrevious := followsScriptsPost && c.Method == http.MethodGet &&
				len(decode.Series{c}.Carried()) <= len(decode.Series{previous}.Carried())
			if finding := judgeResponse(c, previous); finding.Weight != 0 && !reportsOnPrevious {
				own[c] = finding
			}
			previous = c
		}
	}
	found := map[*decode.Call][]skill.Finding{}
	for c, finding := range own {
		isAbsent := func(other *decode.Example) bool {
			twin := c.Nearest(other.Calls, nil)
			return other != c.Example && twin != nil && own[twin].Weight == 0
		}
		if len(c.Example.Inputs) == 0 || !slices.ContainsFunc(examples, isAbsent) {
			found[c] = []skill.Finding{finding}
		}
	}
	return found
}

func judgeResponse(c *decode.Call, previous *decode.Call) skill.Finding {
	if c.Doc.Status == http.StatusCreated {
		return skill.Finding{Weight: skill.Proof, Text: "the site answered 201 Created"}
	}
	var finding skill.Finding
	switch format := c.Doc.Format(); {
	case format == skill.HTML:
		finding = responseOf(c).judgeNotices(previous)
	case format == skill.JSON && len(c.Doc.Body) <= longestReceipt:
		finding = responseOf(c).judgeReceipt()
	case format == skill.Text && len(c.Doc.Body) <= longestMessage:
		finding = responseOf(c).judgeMessage(c.Doc.Text(), skill.Doubt)
	}
	if finding.Weight != 0 || c.Method != http.MethodGet {
		return finding
	}
	from, err := url.Parse(c.Effect.Referer)
	switch {
	case c.Redirected && err == nil && decode.WithoutFragment(from) == decode.WithoutFragment(c.Doc.URL) && c.Address().Path != c.Doc.URL.Path:
		return skill.Finding{Weight: skill.Hint, Text: "it only sent the browser back to the page that it came from"}
	case (c.Doc.Status == http.StatusNoContent || responseOf(c).onlyAcknowledges()) && len(decode.Series{c}.Carried()) > 0:
		return skill.Finding{Weight: skill.Hint, Text: "the site took the input and answered with no data"}
	}
	return skill.Finding{}
}

// A response is what the site answered, with the recording whose inputs and answer it may repeat.
type response struct {
	doc     *extract.Doc
	example *decode.Example
}

func responseOf(c *decode.Call) response { return response{c.Doc, c.Example} }

// judgeMessage weighs a text in which the site may say what it has just done.
func (r response) judgeMessage(message string, weight skill.Weight) skill.Finding {
	if len(message) > 3*longestMessage || len([]rune(message)) > longestMessage {
		return skill.Finding{}
	}
	text := lexicon.Prose(message)
	for _, m := range donePhrases.Find(text) {
		said, isTyped := text[m.Start:m.End].String(), false
		for _, value := range r.example.Inputs {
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

func (r response) judgeNotices(previous *decode.Call) skill.Finding {
	isNew := func(text string) bool {
		return previous == nil || previous.Doc.Format() != skill.HTML || !words.Holds(previous.Doc.Readable(), text)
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
	// A report outside the usual elements counts only if the teacher gave it as the answer, and it is not in a list,
	// where it would be a row's data.
	finding := r.judgeSentence(r.example.Answer)
	if finding.Weight == 0 || !words.Holds(r.doc.Readable(), r.example.Answer) || !isNew(r.example.Answer) ||
		words.Holds(extract.VisibleText(r.doc.HTML().Find("li, tr, dl, article, h1")), r.example.Answer) {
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
			(said == "true" || isInput(r.example, said) || said != "0" && !isText && decode.IsID(said)) {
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
		return !envelopeKeys[strings.ToLower(leaf.key)] || !SuccessWords[strings.ToLower(said)]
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
