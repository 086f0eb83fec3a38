package prove

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
)

// These bound the work on a long recording.
const (
	maxResponses     = 40
	maxResponseBytes = 2 << 20
)

func isPageOrScript(e trace.Exchange) bool {
	return e.Kind == "" || e.Kind == "document" || e.Kind == "script" || e.Kind == "xhr" || e.Kind == "fetch"
}

// responses returns the latest successful responses of a recording that keep accepts, in their order.
func responses(recording trace.Recording, keep func(trace.Exchange) bool) (docs []*extract.Doc) {
	for _, e := range slices.Backward(recording.Exchanges) {
		address, err := url.Parse(e.URL)
		isReadable := err == nil && e.Status == http.StatusOK && len(e.ResponseBody) > 0 && len(e.ResponseBody) <= maxResponseBytes
		if isReadable && len(docs) < maxResponses && keep(e) {
			docs = append(docs, extract.NewDoc(address, e.Status, e.ResponseHeader, e.ResponseBody))
		}
	}
	slices.Reverse(docs)
	return docs
}

// dataFrom accepts the pages and data that one origin sent.
func dataFrom(origin string) func(trace.Exchange) bool {
	return func(e trace.Exchange) bool {
		sender, _ := skill.OriginOf(e.URL)
		return sender == origin && isPageOrScript(e) && e.Kind != "script"
	}
}

// shownWords returns the words of the recorded result that the page also showed. A result may hold more than that,
// such as a request's id, and a page adds labels of its own.
func shownWords(s *skill.Skill, recording trace.Recording) (shown []string) {
	last := s.Steps[len(s.Steps)-1]
	onPage := words.NewSet(recording.Answer)
	lookup := func(ref template.Ref) (string, error) { return recording.Inputs[ref.Name], nil }
	for _, doc := range responses(recording, dataFrom(last.Origin)) {
		if !verify.IsPathOf(last, doc.URL) {
			continue
		}
		answer, err := doc.Outcome(s.Outcome, lookup)
		if err != nil {
			continue
		}
		// The route may have been called several times, as while a word was typed. The last call gave the answer.
		shown = slices.DeleteFunc(slices.Collect(maps.Keys(words.NewSet(extract.Flatten(answer.Value)))),
			func(word string) bool { return !onPage[word] })
	}
	return shown
}

// suggestions returns values for an input that the site showed beside the example's, and that no recording used.
// They come only from the origin that would be sent them, and are never something that the teacher typed.
func suggestions(s *skill.Skill, in skill.Input, example Example, answer json.RawMessage) []string {
	sources := []json.RawMessage{answer}
	used := map[string]bool{}
	origins := map[string]bool{}
	for _, step := range s.Steps {
		origins[step.Origin] = true
	}
	if len(origins) != 1 {
		return nil
	}
	for _, recording := range example.Recordings {
		used[words.Fold(recording.Inputs[in.Name])] = true
		for _, typed := range recording.Typed {
			used[words.Fold(typed.Value)] = true
		}
		for _, doc := range responses(recording, dataFrom(s.Steps[0].Origin)) {
			sources = append(sources, valuesIn(doc))
		}
	}
	return slices.DeleteFunc(verify.Harvest(in.Name, example.Inputs[in.Name], sources...), func(value string) bool {
		return used[words.Fold(value)] || in.Check(value) != nil
	})
}

// valuesIn returns a response's data, or a page's links and options with those of one kind in a list together.
func valuesIn(doc *extract.Doc) json.RawMessage {
	if doc.Format() == skill.JSON {
		return doc.Body
	}
	lists := map[string][]string{}
	for _, link := range doc.HTML().Find("a[href]").EachIter() {
		// The list that a link stands in tells a menu's "Contact" from a hit's name.
		list := link.Closest("ul, ol, table, nav, header, footer")
		kind := "link " + link.AttrOr("class", "") + " in " + link.Parent().Get(0).Data + " " + link.Parent().AttrOr("class", "") +
			" of " + goquery.NodeName(list) + " " + list.AttrOr("class", "") + " " + goquery.NodeName(list.Parent())
		lists[kind] = append(lists[kind], words.Squeeze(link.Text()))
		lists["address of "+kind] = append(lists["address of "+kind], link.AttrOr("href", ""))
	}
	for _, option := range doc.HTML().Find("select option").EachIter() {
		menu := option.Closest("select").AttrOr("name", "")
		lists["label in "+menu] = append(lists["label in "+menu], words.Squeeze(option.Text()))
		lists["value in "+menu] = append(lists["value in "+menu], option.AttrOr("value", ""))
	}
	data, _ := json.Marshal(lists) // Strings always encode.
	return data
}

// recordedValuesDiffer reports whether two recordings have different values of an input, and different answers.
func recordedValuesDiffer(recordings []trace.Recording, name string) bool {
	return slices.ContainsFunc(recordings, func(other trace.Recording) bool {
		return other.Inputs[name] != recordings[0].Inputs[name] && other.Answer != recordings[0].Answer
	})
}
