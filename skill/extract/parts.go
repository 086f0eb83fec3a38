package extract

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// A Source is where the values of a part are: under a label, or at a place.
type Source struct{ Label, At, Attr string }

// Sorted groups a row's pieces by their source, in order. isLabel says which of the possible labels are real.
func Sorted(pieces []Piece, isLabel func(string) bool) (order []Source, values map[Source][]Piece) {
	values = map[Source][]Piece{}
	for _, piece := range pieces {
		source := Source{At: piece.At, Attr: piece.Attr}
		switch {
		case piece.Caption && (isLabel(asLabel(piece.Text)) || endsWithColon(piece.Text)):
			continue
		case piece.Label != "" && isLabel(piece.Label):
			source, piece.Text = Source{Label: piece.Label}, piece.Value
		case piece.Labelling == ByMarkup:
			// Under a label that is not known, it must not pass for the value of another part.
			continue
		}
		if values[source] == nil {
			order = append(order, source)
		}
		values[source] = append(values[source], piece)
	}
	return order, values
}

// addParts adds to a record the parts that its element has.
func (d *Doc) addParts(record map[string]any, element *goquery.Selection, parts []skill.Part, size *byteBudget) {
	if len(parts) == 0 {
		return
	}
	_, values := Sorted(d.pieces(element, size), func(label string) bool {
		return label != "" && slices.ContainsFunc(parts, func(part skill.Part) bool { return part.Label == label })
	})
	for _, part := range parts {
		if value, ok := partValue(part, values[Source{part.Label, part.At, part.Attr}]); ok {
			record[size.add(part.Name)] = value
		}
	}
}

func partValue(part skill.Part, pieces []Piece) (any, bool) {
	if part.At != "" && part.Type != skill.TypeArray && len(pieces) > max(1, part.Of) {
		// A line such as "Note: fragile" that no recording had may share its markup with this part.
		pieces = slices.DeleteFunc(slices.Clone(pieces), func(piece Piece) bool { return piece.Labelling == ByColon })
	}
	if len(pieces) == 0 || part.Of > 0 && len(pieces) != part.Of {
		return nil, false
	}
	if part.Of > 0 {
		pieces = pieces[part.Nth-1 : part.Nth]
	}
	var texts []string
	var list []any
	for _, piece := range pieces {
		texts, list = append(texts, piece.Text), append(list, piece.Text)
	}
	text := strings.Join(texts, ", ")
	switch {
	case part.Type == skill.TypeArray:
		return list, true
	case part.Type == skill.TypeAmount:
		return Amount(text)
	case part.Type == skill.TypeNumber && IsNumber(text):
		return json.Number(text), true
	case part.Attr != "":
		// Two addresses cannot be joined into one.
		return text, len(pieces) == 1
	default:
		return text, true
	}
}

var (
	// Three digits after a point may be thousands, and a leading zero or ten digits make a code.
	plainNumber  = lazyregexp.New(`^-?(0|[1-9]\d{0,8})(\.\d\d?)?$`)
	numberInText = lazyregexp.New(`\d+([.,'’ ]\d+)*`)
	// amountDigits is a whole number, with any thousands set apart, and up to two decimals.
	amountDigits = lazyregexp.New(`^(0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[.,'’ ]\d{3}){1,4})(?:[.,](\d\d?))?$`)
	// A sign, brackets or a letter right after the digits, as in $3k, change what the number means.
	alteredAmount = lazyregexp.New(`[-−(]\s?\p{Sc}?\s?\d|\d\pL`)
	currencySign  = lazyregexp.New(`\p{Sc}`)
	notDigit      = lazyregexp.New(`\D`)
)

// IsNumber reports whether text is a number that reads the same in every country.
func IsNumber(text string) bool { return plainNumber().MatchString(text) }

// Amount returns the number in a text that has a currency's sign and one plain number.
// It gives none for "$3.459", which is either three dollars or three thousand.
func Amount(text string) (json.Number, bool) {
	numbers := numberInText().FindAllString(text, 2)
	if len(numbers) != 1 || !currencySign().MatchString(text) || alteredAmount().MatchString(text) {
		return "", false
	}
	m := amountDigits().FindStringSubmatch(numbers[0])
	if m == nil || m[2] == "" && strings.Count(m[1], ".") == 1 {
		return "", false
	}
	// Most readers of JSON keep a number in a float, which would round any further digit.
	const exactDigits = 15
	whole := notDigit().ReplaceAllString(m[1], "")
	if len(whole+m[2]) > exactDigits {
		return "", false
	}
	return json.Number(strings.TrimSuffix(whole+"."+m[2], ".")), true
}

// requiredFields leaves out the fields of parts, since any part may be missing.
func requiredFields(o skill.Outcome) []skill.Field {
	if len(o.Parts) == 0 {
		return o.Fields
	}
	return slices.DeleteFunc(slices.Clone(o.Fields), func(field skill.Field) bool { return slices.ContainsFunc(o.Parts, field.IsOf) })
}
