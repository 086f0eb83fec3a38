package locate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// FollowedLinks proposes ways to take the sample's value from the link or the form that led to its request.
func FollowedLinks(page *decode.Call, s decode.Sample) (proposed []skill.Selector) {
	t, asked := page.Example, s.Series[0].Address()
	if s.Place != decode.InPath && s.Place != decode.InQuery {
		return nil
	}
	for _, link := range page.Doc.HTML().Find("a[href], form[action]").EachIter() {
		attr := "href"
		if link.Is("form") {
			attr = "action"
		}
		address := link.AttrOr(attr, "")
		target, err := page.Doc.URL.Parse(address)
		if err != nil || target.Host != asked.Host || target.Path != asked.Path || len(proposed) > MaxSelectors {
			continue
		}
		from, holds := partOf(t, address, s.Value)
		if !holds {
			continue
		}
		from.In, from.Attr = skill.HTML, attr
		selectors := elementSelectors(t, link, from)
		// Links that stand side by side, as to a manual and to a data sheet, differ only in what they say.
		if label := steadyLabel(t, link); label != "" && attr == "href" {
			from.Rows, from.Where = "a[href]", []skill.Match{{Is: skill.Contains, Value: template.Literal(label)}}
			selectors = append(selectors, from)
		}
		proposed = append(proposed, selectors...)
	}
	return proposed
}

// InScriptedPath proposes a path's segment by the one before it, wherever a page spells that path, as a script does.
func InScriptedPath(s decode.Sample) []skill.Selector {
	if s.Place != decode.InPath || !IsSteady(s.Series[0].Example, s.Name) {
		return nil
	}
	return []skill.Selector{{In: skill.Text, Pattern: `/` + s.Name + `\\?/([\w.~-]+)`}}
}

// FieldInForm proposes a field by the place of its form, which tells a record's own form from those of related ones.
func FieldInForm(page *decode.Call, s decode.Sample) (proposed []skill.Selector) {
	fields := "input" + ByName(s.Name)
	for _, field := range page.Doc.HTML().Find(fields).EachIter() {
		if field.AttrOr("value", "") != s.Value || len(proposed) > MaxSelectors {
			continue
		}
		for _, form := range PathsTo(page.Example, field.Closest("form")) {
			proposed = append(proposed, skill.Selector{In: skill.HTML, Rows: form, Path: fields, Attr: "value"})
		}
	}
	return proposed
}

// OptionByLabel proposes the option that was sent, by its label. Its value may be another for each record.
func OptionByLabel(page *decode.Call, s decode.Sample) (proposed []skill.Selector) {
	options := "select" + ByName(s.Name) + " option"
	for _, option := range page.Doc.HTML().Find(options).EachIter() {
		label := strings.TrimSpace(option.Text())
		if option.AttrOr("value", "") == s.Value && label != s.Value && label != "" && !page.Example.HoldsData(label) {
			where := []skill.Match{{Is: skill.Equals, Value: template.Literal(label)}}
			proposed = append(proposed, skill.Selector{In: skill.HTML, Rows: options, Where: where, Attr: "value"})
		}
	}
	return proposed
}

var leadingWords = lazyregexp.New(`^\pL+(?: \pL+){0,3}(?:$|[^\pL\pN-])`)

// steadyLabel returns the words with which a link's text begins, before any size, code or input.
func steadyLabel(t *decode.Example, link *goquery.Selection) string {
	text := strings.TrimSpace(extract.VisibleText(link))
	for _, typed := range t.Inputs {
		text = regexp.MustCompile("(?is)"+regexp.QuoteMeta(strings.ToValidUTF8(typed, ""))+".*").ReplaceAllString(text, "")
	}
	label := strings.TrimRight(leadingWords().FindString(text), " ,:(")
	if t.HoldsData(label) {
		return ""
	}
	return label
}

// ShowsOutsideScripts reports whether a response has the value in its data, or a page in a link, a field or a data
// attribute. A script's code may hold any constant of the site.
func ShowsOutsideScripts(c *decode.Call, value string) bool {
	if c.Doc.Format() != skill.HTML {
		return c.Doc.Format() == skill.JSON || c.Doc.Format() == skill.XML
	}
	return slices.ContainsFunc(pageSelectors(c, value), func(from skill.Selector) bool {
		return slices.Contains([]string{"href", "action", "value"}, from.Attr) || strings.HasPrefix(from.Attr, "data-")
	})
}
