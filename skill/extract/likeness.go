package extract

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

// ErrMarker means that an envelope does not say that all went well, as it did in the recordings.
var ErrMarker = errors.New("the site answered with an error in its body")

// ErrOtherPage means that a page stands in the place of the record that was asked for.
var ErrOtherPage = errors.New("the answer is not that of the record, which may not exist")

// checkMarkers is given the answer's error too, since a marker tells a refusal from a change of the site.
func (d *Doc) checkMarkers(o skill.Outcome, answer Answer, unread error) error {
	for _, marker := range o.Like.Markers {
		root, _ := d.Data(markerFormat(o))
		found := At(root, marker.Path)
		if len(found) != 1 {
			continue
		}
		now, isScalar := Scalar(found[0])
		if !isScalar || now == marker.Equals {
			continue
		}
		before, err := strconv.Atoi(marker.Equals)
		turnedNegative := err == nil && before >= 0 && strings.HasPrefix(now, "-")
		// A count that was equal by chance falls to zero when nothing is found.
		mayBeCount := before > 0 && now == "0"
		lacksAnswer := unread != nil || answer.Empty || lacksValues(answer.Value, o.Fields) ||
			lacksFlatValues(answer.Value, o)
		if marker.Strict || lacksAnswer && (turnedNegative || !mayBeCount) {
			return fmt.Errorf("%w: %s is %.60q, where every recording had %q", ErrMarker, marker.Path, now, marker.Equals)
		}
	}
	return nil
}

func markerFormat(o skill.Outcome) string {
	if o.From.In == skill.XML {
		return skill.XML
	}
	return skill.JSON
}

// lacksFlatValues reports whether half of a flat record's values, besides its markers, are blank or only a dash.
func lacksFlatValues(value any, o skill.Outcome) bool {
	known, blank := 0, 0
	for _, field := range o.Fields {
		if slices.ContainsFunc(o.Like.Markers, func(m skill.Marker) bool { return m.Path == o.From.Path+field.Path }) {
			continue
		}
		if strings.Count(field.Path, "/") > 1 {
			return false
		}
		found := At(value, field.Path)
		if known++; len(found) == 0 || IsBlank(found[0]) || !strings.ContainsFunc(Flatten(found[0]), words.IsPart) {
			blank++
		}
	}
	return known > 0 && 2*blank >= known
}

// lacksValues reports whether two thirds of the values inside an envelope are missing or blank.
func lacksValues(value any, fields []skill.Field) bool {
	known, present := 0, 0
	for _, field := range fields {
		if strings.Count(field.Path, "/") > 1 && field.Type != skill.TypeObject && field.Type != skill.TypeArray {
			known++
			if some(Each(value, field.Path), func(found any) bool { return !IsBlank(found) }) {
				present++
			}
		}
	}
	return 3*present < known
}

// checkKindOfPage tells a record's page from the notice that some sites send in its place with a 200.
func (d *Doc) checkKindOfPage(like skill.Likeness, lookup Lookup) error {
	if like.Indexed && !d.IsIndexed() {
		return fmt.Errorf("%w: unlike the recorded ones, it is hidden from search engines", ErrOtherPage)
	}
	present := 0
	if len(like.Landmarks) > 0 {
		kinds := Kinds(d.HTML().Find("[class]"))
		for _, landmark := range like.Landmarks {
			if slices.Contains(kinds, landmark) {
				present++
			}
		}
	}
	if 3*present < len(like.Landmarks) {
		return fmt.Errorf("%w: it lacks most of the parts that the recorded ones had", ErrOtherPage)
	}
	// A record may be known by another name than its heading, so a page with every landmark needs no more.
	if present > 0 && present == len(like.Landmarks) {
		return nil
	}
	for _, name := range like.Headed {
		value, err := lookup(template.Ref{Scope: template.Input, Name: name})
		if err != nil {
			return err
		}
		heading := d.Heading()
		isNamed := slices.ContainsFunc(words.InText(value), func(word string) bool { return Mentions(heading, word) })
		if !isNamed && !NewAsked(value).IsIn(heading) {
			return fmt.Errorf("%w: its heading does not name the input %s", ErrOtherPage, name)
		}
	}
	return nil
}

// IsIndexed reports whether a page lets search engines list it.
func (d *Doc) IsIndexed() bool {
	rules := d.Header.Get("X-Robots-Tag")
	for _, meta := range d.HTML().Find("meta[name=robots]").EachIter() {
		rules += meta.AttrOr("content", "")
	}
	return !strings.Contains(strings.ToLower(rules), "noindex")
}

// Heading returns the text of a page's top headings.
func (d *Doc) Heading() string { return VisibleText(d.HTML().Find("h1, h2")) }

// Kinds returns the tag and first steady class, such as "div.byline", of those elements that have one, sorted.
func Kinds(elements *goquery.Selection) (kinds []string) {
	for _, n := range elements.Nodes {
		if kind := kindOf(n); kind != n.Data {
			kinds = append(kinds, kind)
		}
	}
	return words.SortedSet(kinds)
}

// Content returns a page's main element, or else its body.
func (d *Doc) Content() *goquery.Selection {
	for content := range elementsOf(d, "main, [role=main]", "main") {
		return selectionOf(content)
	}
	return d.HTML().Find("body")
}

// A stem is a word without up to maxEnding letters, and has at least minStem.
const minStem, maxEnding = 4, 2

// Mentions reports whether text has every word of query, in any order, with or without accents and endings.
func Mentions(text, query string) bool {
	text = lexicon.Fold(strings.ToLower(text))
	return !slices.ContainsFunc(words.InText(lexicon.Fold(strings.ToLower(query))), func(word string) bool {
		if words.HasDigit(word) {
			// A code has no ending: AB1235 is no form of AB1234.
			return !strings.Contains(text, word) && !NewAsked(word).IsIn(text)
		}
		if umlauts.Replace(word) != word && NewAsked(word).IsIn(text) {
			return false
		}
		letters := []rune(word)
		return !strings.Contains(text, string(letters[:max(min(minStem, len(letters)), len(letters)-maxEnding)]))
	})
}

// Mentioning counts the rows of a result that mention query.
func Mentioning(rows any, query string) (count int) {
	for row := range codec.Items(rows) {
		row = codec.Shallow(row)
		text := Flatten(row)
		// A row's links may carry the query whatever the row is, so only its text counts.
		if record, _ := row.(map[string]any); record[skill.RowLinks] != nil && record[skill.RowText] != nil {
			text = Flatten(record[skill.RowText])
		}
		if Mentions(text, query) {
			count++
		}
	}
	return count
}

// SignOutSelectors find a link or a form that signs out.
func SignOutSelectors() (selectors []string) {
	for _, word := range []string{"logout", "signout", "sign_out", "sign-out", "log-out", "logoff"} {
		selectors = append(selectors, `a[href*="`+word+`"]`, `form[action*="`+word+`"]`, `a[data-url*="`+word+`"]`)
	}
	return selectors
}

// OffersSignOut reports whether the response is a page with a link or a form that signs out.
func (d *Doc) OffersSignOut() bool {
	return d.Format() == skill.HTML && d.HTML().Find(strings.Join(SignOutSelectors(), ", ")).Length() > 0
}
