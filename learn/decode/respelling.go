package decode

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// A layout is one way to send a date or an amount. Its items are filters and, at the odd positions, the text between
// them. An empty filter sends the value as it was read.
type layout []string

// order names the parts of a date in the order that the layout has them, such as "dmy".
func (l layout) order() (order string) {
	for i := 0; len(l) > 1 && i < len(l); i += 2 {
		order += l[i][:1]
	}
	return order
}

// dateLayouts lists the layouts with leading zeros first. They are taken if no recorded day or month was below 10.
var dateLayouts = func() []layout {
	all := []layout{{""}, {"yyyymmdd"}, {"unix"}, {"unixms"}}
	for _, parts := range [][2]string{{"dd", "mm"}, {"d", "m"}} {
		day, month := parts[0], parts[1]
		for _, mark := range []string{"-", "/", "."} {
			all = append(all, layout{day, mark, month, mark, "yyyy"}, layout{month, mark, day, mark, "yyyy"},
				layout{"yyyy", mark, month, mark, day}, layout{day, mark, month, mark, "yy"}, layout{month, mark, day, mark, "yy"})
		}
		for _, name := range []string{"mmmm", "mmm"} {
			all = append(all, layout{day, " ", name, " ", "yyyy"}, layout{day, "-", name, "-", "yyyy"},
				layout{name, " ", day, ", ", "yyyy"})
		}
	}
	return append(all, layout{"dd", "", "mm", "", "yyyy"}, layout{"mm", "", "dd", "", "yyyy"})
}()

// A notation is a kind of value that pages respell: two rival ways to read it, the reader that takes only what both
// read alike, and the ways to send it.
type notation struct {
	readers [2]string
	neutral string
	layouts []layout
}

var (
	dates   = notation{[2]string{template.DayFirst, template.MonthFirst}, template.PlainDate, dateLayouts}
	amounts = notation{
		[2]string{template.DecimalComma, template.DecimalPoint}, template.PlainAmount,
		[]layout{{""}, {"fixed"}, {"fixedcomma"}, {"cents"}},
	}
)

// readerAmong returns the reader that the recordings prove, or the neutral one if they fit both.
func (n notation) readerAmong(fitting []string) string {
	if AllEqual(fitting) {
		return fitting[0]
	}
	return n.neutral
}

// pieces writes an input in the layout.
func (l layout) pieces(input, reader string) (pieces []Piece) {
	for i, item := range l {
		switch {
		case i%2 == 1:
			pieces = append(pieces, Piece{Text: item})
		case item == "":
			pieces = append(pieces, Piece{Input: input, filters: []string{reader}})
		default:
			pieces = append(pieces, Piece{Input: input, filters: []string{reader, item}})
		}
	}
	return pieces
}

// spelt returns what the pieces give in each recording, or nil if a filter refuses an input.
func (t Series) spelt(pieces []Piece) (texts []string) {
	for _, c := range t {
		var text strings.Builder
		for _, p := range pieces {
			value, err := template.Ref{Filters: p.filters}.Apply(c.Example.Inputs[p.Input])
			if err != nil {
				return nil
			}
			text.WriteString(p.Text + value)
		}
		texts = append(texts, text.String())
	}
	return texts
}

// respeltForms returns the ways in which every value holds an input as a date or an amount in another spelling.
func (s Sample) respeltForms(input string) (forms []inputForm) {
	typed := s.Series.spelt([]Piece{{Input: input}})
	if s.Place == InHeader && AllEqual(typed) || slices.Equal(typed, s.Values) {
		return nil
	}
	if form, ok := s.respelt(input, dates); ok {
		forms = append(forms, form)
	}
	// A single whole number may match by coincidence: if 5 was typed, a page size of 500 looks like that amount in
	// cents.
	mayBeChance := AllEqual(typed) && isInteger(typed[0])
	if form, ok := s.respelt(input, amounts); ok && !mayBeChance {
		forms = append(forms, form)
	}
	if form, ok := s.datePart(input); ok {
		forms = append(forms, form)
	}
	return slices.DeleteFunc(forms, func(form inputForm) bool { return slices.Equal(form.texts, typed) })
}

func isInteger(text string) bool { return strings.Trim(text, "0123456789") == "" }

// respelt finds the layout of an input. It gives up if the recordings leave the order of the day and the month open.
func (s Sample) respelt(input string, n notation) (inputForm, bool) {
	var readers []string
	var best layout
	var bestTexts []string
	for _, reader := range n.readers {
		if s.Series.spelt(layout{""}.pieces(input, reader)) == nil {
			continue
		}
		for _, l := range n.layouts {
			texts := s.Series.spelt(l.pieces(input, reader))
			if texts == nil || !s.holdsNumber(texts) {
				continue
			}
			if slices.Equal(texts, bestTexts) && len(best) > 1 && l.order() != best.order() {
				return inputForm{}, false
			}
			if readers = append(readers, reader); best == nil || len(texts[0]) > len(bestTexts[0]) {
				best, bestTexts = l, texts
			}
		}
	}
	if best == nil || s.Bare && len(best) > 1 {
		return inputForm{}, false
	}
	return inputForm{respelt: best.pieces(input, n.readerAmong(readers)), texts: bestTexts}, true
}

// holdsNumber reports whether each value holds its recording's text, and not as a part of a longer number.
func (s Sample) holdsNumber(texts []string) bool {
	for i, value := range s.Values {
		at := strings.Index(value, texts[i])
		if at < 0 || !standsAlone(value[:at], value[at+len(texts[i]):]) {
			return false
		}
	}
	return true
}

func standsAlone(before, after string) bool {
	before, after = strings.TrimSuffix(before, "."), strings.TrimPrefix(after, ".")
	return (before == "" || !isInteger(before[len(before)-1:])) && (after == "" || !isInteger(after[:1]))
}

// partLayouts are the ways to send a date as three values. Menus of days and months seldom have leading zeros, so
// those are used only if a recording shows one.
var partLayouts = func() (all [][3]string) {
	for _, parts := range [][2]string{{"d", "m"}, {"dd", "mm"}, {"d", "mm"}, {"dd", "m"}, {"d", "mmmm"}, {"d", "mmm"}} {
		day, month := parts[0], parts[1]
		all = append(all, [3]string{"yyyy", month, day}, [3]string{day, month, "yyyy"}, [3]string{month, day, "yyyy"})
	}
	return all
}()

// datePart explains a day, a month or a year that has a field or a segment to itself. A small number matches by
// chance, so all three parts must stand side by side.
func (s Sample) datePart(input string) (inputForm, bool) {
	const longestPart = len("September")
	isDate := func(reader string) bool { return s.Series.spelt(layout{""}.pieces(input, reader)) != nil }
	if len(s.Value) > longestPart || !slices.ContainsFunc(dates.readers[:], isDate) {
		return inputForm{}, false
	}
	samples := s.Series.Samples()
	if len(s.Escapes) > 0 {
		return inputForm{}, false
	}
	for at := 0; at+3 <= len(samples); at++ {
		three := samples[at : at+3]
		for _, name := range s.Series[0].Example.InputNames() {
			parts, ok := dateAcross(three, name)
			if !ok {
				continue
			}
			if i := slices.IndexFunc(three, func(other Sample) bool { return other.Key() == s.Key() }); i >= 0 {
				isWhole := slices.Equal(three[i].Values, s.Values)
				return inputForm{respelt: parts[i : i+1], texts: s.Values}, name == input && isWhole
			}
			// Skip all three values, so that the year of this date is not also read as a part of the next date.
			at += 2
			break
		}
	}
	return inputForm{}, false
}

// dateAcross returns the piece for each of three samples, if they are the parts of an input in one certain order.
func dateAcross(three []Sample, input string) ([]Piece, bool) {
	var readers []string
	var best [3]string
	for _, reader := range dates.readers {
		for _, filters := range partLayouts {
			fits := true
			for i := 0; fits && i < len(three); i++ {
				fits = slices.Equal(three[i].Series.spelt(layout{filters[i]}.pieces(input, reader)), three[i].Values)
			}
			if !fits {
				continue
			}
			if readers = append(readers, reader); len(readers) == 1 {
				best = filters
			} else if filters[0][0] != best[0][0] {
				return nil, false
			}
		}
	}
	var pieces []Piece
	for i := 0; len(readers) > 0 && i < len(best); i++ {
		pieces = append(pieces, layout{best[i]}.pieces(input, dates.readerAmong(readers))...)
	}
	return pieces, len(pieces) > 0
}
