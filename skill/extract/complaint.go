package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/htmltree"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// Complaint returns the words in which a response seems to say what went wrong, or nothing. They are for showing to
// the caller, and decide nothing. form, which may be nil, is the page from which the request was made.
func Complaint(d, form *Doc) string {
	isRefusal := d.Status >= 400
	var said []string
	switch d.Format() {
	case skill.HTML:
		said = complaintsOnPage(d, form, isRefusal)
	case skill.JSON, skill.XML:
		data, _ := d.Data(d.Format())
		if said = messagesIn(data, "", false, 0); len(said) == 0 && isRefusal {
			// Django REST framework, for one, answers {"name": ["is taken"]}.
			said = messagesIn(data, "", true, 0)
		}
	default:
		if isRefusal || len(d.Body) < maxNoticeBytes {
			said = []string{d.Text()}
		}
	}
	for name, values := range d.URL.Query() {
		if errorNames.In(name) {
			said = append(said, values[0])
		}
	}
	var distinct []string
	for _, text := range said[:min(len(said), maxMessages)] {
		text = words.Squeeze(text)
		if text != "" && !slices.ContainsFunc(distinct, func(other string) bool { return strings.Contains(other, text) }) {
			distinct = append(distinct, text)
		}
	}
	return strings.Join(distinct, " | ")
}

const (
	maxMessages    = 8
	maxNoticeBytes = 600
)

// messageNames are the members in which APIs put a message, also within an error.
var messageNames = []string{"message", "messages", "msg", "detail", "reason", "error_description", "faultstring"}

// messagesIn collects the texts of a value that are under a name for an error or a message. A text that is listed
// under the name of a field keeps that name.
func messagesIn(value any, field string, isWithinError bool, depth int) (said []string) {
	const maxDepth = 6
	switch value := value.(type) {
	case string:
		if isWithinError && value != "" {
			return []string{field + value}
		}
	case []any:
		// A list that is no error holds an answer's rows, whose members may have any name.
		for i := 0; isWithinError && depth < maxDepth && i < min(len(value), maxMessages); i++ {
			said = append(said, messagesIn(value[i], field, true, depth+1)...)
		}
	case map[string]any:
		var others []string
		for _, name := range slices.Sorted(maps.Keys(value)) {
			switch {
			case depth >= maxDepth, isSecret(name, value[name]):
			case errorNames.In(name) || slices.Contains(messageNames, strings.ToLower(name)):
				said = append(said, messagesIn(value[name], field, true, depth+1)...)
			default:
				others = append(others, messagesIn(value[name], name+": ", isWithinError, depth+1)...)
			}
		}
		// Beside a message, the other members are codes and stack traces.
		if len(said) == 0 {
			return others
		}
	}
	return said
}

// isSecret tells a credential from a message about one, such as "password": "is too short" or "required".
func isSecret(name string, value any) bool {
	text, _ := value.(string)
	isCode := strings.ContainsAny(text, "0123456789") && !strings.Contains(text, " ")
	return (isCode || sensitive.HoldsToken(text)) && sensitive.IsSecretName(name)
}

func complaintsOnPage(d, form *Doc, isRefusal bool) []string {
	if said := noticesOf(d, marksError); len(said) > 0 {
		return said
	}
	if said := addedTexts(d, form); len(said) > 0 {
		return said
	}
	if said := noticesOf(d, marksWarning); len(said) > 0 {
		return said
	}
	if text := VisibleText(d.Content()); isRefusal || len(text) < maxNoticeBytes {
		return []string{text}
	}
	return nil
}

func marksWarning(element *goquery.Selection) bool {
	names := words.Of(element.AttrOr("class", "") + " " + element.AttrOr("id", ""))
	return element.AttrOr("role", "") == "alert" || errorNames.In(element.AttrOr("id", "")) ||
		slices.ContainsFunc(names, func(name string) bool { return name == "warning" || name == "flash" || name == "alert" })
}

// noticesOf leaves out a marked element that holds a control, since its text is only the control's label.
func noticesOf(d *Doc, isMarked func(*goquery.Selection) bool) (said []string) {
	for _, element := range d.HTML().Find("body [class], body [id], body [role=alert]").EachIter() {
		if !isMarked(element) || !isNotice(element) || element.Find("input, select, textarea").Length() > 0 {
			continue
		}
		if text := VisibleText(element); text != "" && len(text) < maxNoticeBytes && !element.Is("select, textarea") {
			said = append(said, text)
		}
	}
	return said
}

// addedTexts returns what a page says that its form did not, if it is that form shown again. That finds a refusal in
// any language and with any markup.
func addedTexts(d, form *Doc) (added []string) {
	if form == nil || form.Format() != skill.HTML || d.HTML().Find("form").Length() == 0 {
		return nil
	}
	before := map[string]bool{}
	for _, n := range textNodes(form) {
		before[words.Squeeze(n.Data)] = true
	}
	nodes := textNodes(d)
	for _, n := range nodes {
		if len(added) > maxMessages {
			return nil
		}
		if !before[words.Squeeze(n.Data)] {
			added = append(added, VisibleText(selectionOf(n.Parent)))
		}
	}
	if 2*len(added) > len(nodes) {
		return nil
	}
	return slices.DeleteFunc(added, func(text string) bool { return len(text) > maxNoticeBytes })
}

// textNodes leaves out what was typed, and the footer, which may tell how long the page took.
func textNodes(d *Doc) (nodes []*html.Node) {
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		if n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" {
			nodes = append(nodes, n)
		} else if !unseenTags[n.Data] && n.Data != "textarea" && n.Data != "footer" {
			for child := range htmltree.Children(n) {
				walk(child)
			}
		}
	}
	for _, body := range d.HTML().Find("body").Nodes {
		walk(body)
	}
	return nodes
}
