package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// asFollowed explains a value of the record that an input led to, such as the code in a product's form or the name
// of its file. One recording cannot show that it varies, and as a constant it would give every input that record.
func asFollowed(in Situation, s decode.Sample) (Explanation, bool) {
	if !in.mayBeFollowed(s) {
		return Explanation{}, false
	}
	// What the record's own page offers for this very place is surest: its code may equal its address by chance.
	for _, explain := range []explainer{asOffered, asKey, asCodeOfRecord} {
		if found, ok := explain(in, s); ok {
			return found, true
		}
	}
	return Explanation{}, false
}

// asUnlocated leaves to the caller a code that an input led to, and that no selector finds.
func asUnlocated(in Situation, s decode.Sample) (Explanation, bool) {
	if !in.mayBeFollowed(s) || s.Varies() || !looksLikeCode(s.Value) || len(s.Value) < locate.ShortValue {
		return Explanation{}, false
	}
	isNew := !slices.ContainsFunc(s.Series[0].Example.Calls[:in.trailStart()], func(c *decode.Call) bool { return locate.Mentions(c, s.Value) })
	if !isNew || !slices.ContainsFunc(in.suppliers(s), func(t decode.Series) bool { return !sends(t[0], s.Value) && locate.ShowsOutsideScripts(t[0], s.Value) }) {
		return Explanation{}, false
	}
	return asUnknown(s), true
}

func (in Situation) mayBeFollowed(s decode.Sample) bool {
	c := s.Series[0]
	isOption := s.Place != decode.InPath && decode.OptionName().MatchString(s.Name) && !c.Writes
	if in.Surveying || s.Value == "" || isOption || s.Place == decode.InHeader && !looksLikeCode(s.Value) || c.Index <= in.trailStart() {
		return false
	}
	// What was sent before any input was given is the site's own word.
	return len(in.Seeking) > 0 || !slices.ContainsFunc(c.Example.Calls[:in.trailStart()+1], func(earlier *decode.Call) bool {
		return slices.ContainsFunc(earlier.Slots, func(o decode.Slot) bool { return o.Name == s.Name && o.Value == s.Value })
	})
}

func sends(c *decode.Call, value string) bool {
	return slices.ContainsFunc(c.Slots, func(o decode.Slot) bool { return o.Value == value })
}

var (
	codeText    = lazyregexp.New(`^\S*\d\S*$`)
	versionText = lazyregexp.New(`(?i)^(v?\d\d?(\.\d+)*|utf-?\d+|\w+\.(php|aspx?|jsp|cgi|do))$`)
)

// looksLikeCode reports whether a value looks like a record's own, as HP-6410 does, and not like a word of the site.
func looksLikeCode(value string) bool {
	return len(value) >= decode.ShortInput && len(value) <= longestPick && codeText().MatchString(value) && !versionText().MatchString(value)
}

// suppliers returns the earlier responses that hold the value and that an input may have decided, latest first.
func (in Situation) suppliers(s decode.Sample) []decode.Series {
	holds := func(c *decode.Call) bool {
		return c.Index >= in.trailStart() && c.Doc != s.Series[0].Doc && locate.Mentions(c, s.Value)
	}
	return slices.DeleteFunc(slices.SortedFunc(in.producers(s, holds), latestFirst), func(t decode.Series) bool {
		// A value that stayed the same for another record is not the record's.
		return !s.Varies() && slices.ContainsFunc(t.Samples(), isVaryingPart) || len(in.deciding(t)) == 0
	})
}

func isVaryingPart(s decode.Sample) bool {
	return s.Place != decode.InHeader && s.Varies() && !sensitive.IsTokenName(s.Name)
}

// fromSupplier binds the value by the first of the proposed selectors that gives it.
func (in Situation) fromSupplier(s decode.Sample, evidence string, propose func(decode.Series) []skill.Selector) (Explanation, bool) {
	for _, supplier := range in.suppliers(s) {
		if from, ok := in.firstThatGives(s, supplier, propose(supplier)); ok {
			return Need{Kind: NeedsBinding, Sample: s, Producer: supplier, From: from}.explained(evidence), true
		}
	}
	return Explanation{}, false
}

// asOffered finds the value in a field or a member of its own name, or in the link that was followed.
func asOffered(in Situation, s decode.Sample) (Explanation, bool) {
	c, isCode := s.Series[0], looksLikeCode(s.Value)
	return in.fromSupplier(s, "a response that an input led to gave it for this place", func(supplier decode.Series) (proposed []skill.Selector) {
		page, deciding := supplier[0], in.deciding(supplier)
		// A request that repeats the inputs only narrows the same search, by one of the site's own words.
		carried := s.Series.Carried()
		narrows := !slices.ContainsFunc(deciding, func(name string) bool { return !slices.Contains(carried, name) })
		isHTML := page.Doc.Format() == skill.HTML
		if isHTML && s.Place != decode.InPath && locate.IsFieldName(c.Example, s.Name) && (isCode || !narrows && !searchesByInput(page)) {
			proposed = append(stateSelectors(s), skill.Selector{In: skill.HTML, Path: "select" + locate.ByName(s.Name), Attr: extract.ControlValue})
			if isCode {
				proposed = slices.Concat(proposed, locate.FieldInForm(page, s), locate.OptionByLabel(page, s))
			}
		}
		isSought := slices.ContainsFunc(deciding, func(name string) bool { return slices.Contains(in.Seeking, name) })
		if isHTML && (isCode || s.Varies() || isCodedFile(s) || isSought && namesTarget(s)) {
			proposed = append(proposed, locate.FollowedLinks(page, s)...)
		}
		if sends(page, s.Value) || decode.IsFlagOrEmpty(s.Value) || s.Place == decode.InHeader {
			return proposed
		}
		return append(proposed, slices.DeleteFunc(locate.SelectorsFor(supplier, s), func(from skill.Selector) bool {
			if isSought && isDigits(s.Value) && isHTML && from.Param+from.Pattern == "" && strings.HasPrefix(from.Attr, "data-") {
				// The input would otherwise decide nothing, so the record's id may go by another name.
				return !decode.IDNames.In(from.Attr) && !isNamedLike(s, from)
			}
			// Every row of a folder holds the folder's name, so only an equal one is the record that the request names too.
			isEqual := slices.ContainsFunc(from.Where, func(m skill.Match) bool { return m.Is == skill.Equals })
			isOwnRow := locate.PicksByInput(from) && !isHTML && (isEqual || !narrows)
			return !isNamedLike(s, from) || !isCode && !isOwnRow && (narrows || searchesByInput(page) || !isHTML && from.Rows != "")
		})...)
	})
}

func isCodedFile(s decode.Sample) bool {
	return fileExtension().MatchString(s.Value) && slices.ContainsFunc(strings.Fields(s.Value), looksLikeCode)
}

// namesTarget reports whether the value is the part of a link that is likeliest to name its record, where no part
// looks like a code: a parameter, or else the last segment.
func namesTarget(s decode.Sample) bool {
	c := s.Series[0]
	isCode := func(o decode.Slot) bool { return o.Place != decode.InHeader && looksLikeCode(o.Value) }
	isLater := func(o decode.Slot) bool {
		return o.Value != "" && (o.Place == decode.InQuery || o.Place == decode.InPath && o.Nth > s.Nth)
	}
	return !slices.ContainsFunc(c.Slots, isCode) && (s.Place == decode.InQuery || s.Place == decode.InPath && !slices.ContainsFunc(c.Slots, isLater))
}

// isNamedLike reports whether a selector takes a whole member or data attribute that is called as the sample is.
func isNamedLike(s decode.Sample, from skill.Selector) bool {
	name := decode.LastKey(from.Path)
	if from.In == skill.HTML {
		if name = strings.TrimPrefix(from.Attr, "data-"); name == from.Attr {
			return false
		}
	}
	isWhole := from.Param+from.Pattern == "" && from.In != skill.Header
	return isWhole && name != "" && slices.Equal(words.Of(name), words.Of(s.Label()))
}

// asCodeOfRecord finds a code wherever a response that an input led to has it.
func asCodeOfRecord(in Situation, s decode.Sample) (Explanation, bool) {
	return in.fromSupplier(s, "a response that an input led to gave it", func(supplier decode.Series) []skill.Selector {
		isCode := looksLikeCode(s.Value)
		if sends(supplier[0], s.Value) || !isCode && (!searchesByInput(supplier[0]) || len(s.Value) < decode.ShortInput) {
			return nil
		}
		return slices.DeleteFunc(append(locate.SelectorsFor(supplier, s), locate.InScriptedPath(s)...), func(from skill.Selector) bool {
			if isCode {
				return isDigits(s.Value) && couldBeChance(s, from)
			}
			// A word is a code too if it tells the hit that an input names from the others.
			isText := from.In == skill.HTML && (from.Attr == "" || from.Attr == "class")
			return isText || !namesRow(supplier[0].Doc, from, s.Series[0].Example.InputNames())
		})
	})
}

func isDigits(value string) bool { return strings.Trim(value, "0123456789") == "" }
