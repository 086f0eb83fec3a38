package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
)

// A write may name the version of the record that it changes, so that the site can refuse it if somebody else came
// first. A version is often a small number, which one recording cannot tell from a constant.

var (
	versionName = lazyregexp.New(`(?i)(^|[^a-z])(v|ver|version|rev|revision|e ?tag|generation|(lock|row)version)( (no|number|id))?$`)
	// These are versions of the software, and the same for every record.
	softwareNames = words.NewSet("api app client sdk schema protocol format build asset assets inertia")
	entityTag     = lazyregexp.New(`^((?:W/)?")([^"]+)"$`)
	fieldInCSS    = lazyregexp.New(`\[name="([^"]+)"\]$`)
)

func namesVersion(name string) bool {
	return versionName().MatchString(strings.Join(words.Of(name), " ")) && !softwareNames.In(name)
}

func isIfMatch(s decode.Sample) bool {
	return s.Place == decode.InHeader && strings.EqualFold(s.Name, "If-Match")
}

func (in Situation) mayBeVersion(s decode.Sample) bool {
	c := s.Series[0]
	// In {"version": {"number": 3}}, the name is the outer member's.
	isNested := s.Place == decode.InJSON && keyNames.In(s.Name) && namesVersion(strings.TrimSuffix(s.Before, s.Name+`":`))
	isNamed := isIfMatch(s) || isNested || namesVersion(s.Name)
	return isNamed && c.Writes && !in.Surveying && !in.Outcome.SignsIn(c) && s.Value != "" && s.Value != "*"
}

// asVersion explains a version by the record that the write changes, as the run reads it.
func asVersion(in Situation, s decode.Sample) (Explanation, bool) {
	if !in.mayBeVersion(s) || isTypedVersion(s) {
		return Explanation{}, false
	}
	const evidence = "it is the version of the record that the write changes, which an earlier response gave"
	record := in.recordOf(s)
	if need, ok := record.version(s); ok {
		return need.explained(evidence), true
	}
	// A script puts the record's number in the quotes that the header asks for.
	var opening string
	var bare []string
	for _, value := range s.Values {
		tag := entityTag().FindStringSubmatch(value)
		if tag == nil {
			return Explanation{}, false
		}
		opening, bare = tag[1], append(bare, tag[2])
	}
	need, ok := record.version(s.With(bare))
	if !ok {
		return Explanation{}, false
	}
	return because(evidence, s.Text(opening)+need.ref()+s.Text(`"`), need), true
}

// asUnreadVersion leaves to the caller a version that no response gave as it was sent, such as the record's next one.
// As a constant it would be right once.
func asUnreadVersion(in Situation, s decode.Sample) (Explanation, bool) {
	if !in.mayBeVersion(s) {
		return Explanation{}, false
	}
	var before []string
	for _, value := range s.Values {
		if number, err := strconv.Atoi(value); err == nil {
			before = append(before, strconv.Itoa(number-1))
		}
	}
	isNext := false
	if len(before) == len(s.Values) {
		_, isNext = in.recordOf(s).version(s.With(before))
	}
	if !isNext && !isIfMatch(s) {
		return Explanation{}, false
	}
	asked := Need{Kind: NeedsInput, Sample: s, Input: skill.Input{Required: true}}
	return asked.explained("it is a record's version that no response gave, so the caller gives it").withoutSource(), true
}

// isTypedVersion reports whether the value is an input's. An input that the write sends elsewhere too, such as a
// quantity, equals the version by chance.
func isTypedVersion(s decode.Sample) bool {
	c := s.Series[0]
	return slices.ContainsFunc(c.Example.InputNames(), func(name string) bool {
		isEqual := s.Every(func(c *decode.Call, value string) bool { return strings.Trim(value, `"`) == c.Example.Inputs[name] })
		isSentElsewhere := slices.ContainsFunc(c.Slots, func(o decode.Slot) bool { return o.Key() != s.Key() && o.Value == s.Value })
		return isEqual && (namesVersion(name) || s.Place != decode.InHeader && !isSentElsewhere)
	})
}

// A changedRecord is what a write shows of the record that it changes.
type changedRecord struct {
	in Situation
	// keys are the write's values that name the record. inputs decide them, and rows gave them.
	keys   []decode.Sample
	inputs []string
	rows   []Need
}

// recordOf takes the record to be the one in the write's address or, if that names none, the one in its body.
func (in Situation) recordOf(version decode.Sample) changedRecord {
	record := changedRecord{in: in}
	for _, inPath := range []bool{true, false} {
		for _, s := range version.Series.Samples() {
			if (s.Place == decode.InPath) != inPath || in.mayBeVersion(s) {
				continue
			}
			mark := in.mark(s)
			if len(mark.supplied) > 0 || len(mark.inputs) > 0 && (inPath || keyNames.In(s.Name)) {
				record.keys, record.inputs = append(record.keys, s), append(record.inputs, mark.inputs...)
				record.rows = append(record.rows, mark.supplied...)
			}
		}
		if len(record.keys) > 0 {
			break
		}
	}
	// In /lists/4/items/7, the record is the last.
	slices.Reverse(record.rows)
	return record
}

// A versionPlace is a response that may hold the version. fit turns a selector into one for the changed record.
type versionPlace struct {
	read decode.Series
	fit  func(skill.Selector) (skill.Selector, bool)
}

// places lists where the record itself is, the surest first, and apart from those the responses around it.
// Other records, and the list itself, may have the same number by chance.
func (r changedRecord) places(s decode.Sample) (own, around []versionPlace) {
	write := s.Series[0]
	reads := slices.SortedFunc(r.in.producers(s, func(c *decode.Call) bool {
		return (!c.Writes || r.in.Planned(c)) && !r.in.Outcome.SignsIn(c) && locate.Mentions(c, s.Value)
	}), latestFirst)
	among := func(fit func(skill.Selector) (skill.Selector, bool), holds func(*decode.Call) bool) (places []versionPlace) {
		for _, read := range reads {
			if holds(read[0]) {
				places = append(places, versionPlace{read, fit})
			}
		}
		return places
	}
	// A form's own field is found later, on the page that the form was sent from.
	isFormField := r.in.cameFromForm(s)
	whole := func(from skill.Selector) (skill.Selector, bool) {
		return from, !isFormField && len(from.Where) == 0 && (from.Rows == "" || from.In == skill.HTML)
	}
	own = among(whole, func(c *decode.Call) bool {
		return len(r.keys) > 0 && !slices.ContainsFunc(r.keys, func(key decode.Sample) bool { return !sends(c, key.Value) })
	})
	for _, row := range r.rows {
		own = append(own, versionPlace{row.Producer, func(from skill.Selector) (skill.Selector, bool) {
			from.Where = row.From.Where
			return from, from.In == row.From.In && from.Rows == row.From.Rows && len(from.Where) > 0
		}})
	}
	own = append(own, among(func(from skill.Selector) (skill.Selector, bool) {
		isKey := func(name string) bool { return from.Where[0].Value == locate.InputRef(name) }
		return from, len(from.Where) == 1 && from.Where[0].Is == skill.Equals && slices.ContainsFunc(r.inputs, isKey)
	}, func(*decode.Call) bool { return true })...)
	// What is left is a record with no id, such as the settings, or the one that holds the changed row.
	return own, among(whole, func(c *decode.Call) bool {
		gaveKey := slices.ContainsFunc(r.rows, func(row Need) bool { return row.Producer[0] == c })
		return gaveKey || len(r.keys) == 0 || strings.HasPrefix(write.Address().Path+"/", c.Address().Path+"/")
	})
}

// version finds the sample's value in the record.
func (r changedRecord) version(s decode.Sample) (Need, bool) {
	own, around := r.places(s)
	if need, ok := r.versionAmong(own, s); ok {
		return need, true
	}
	return r.versionAmong(around, s)
}

func (r changedRecord) versionAmong(places []versionPlace, s decode.Sample) (Need, bool) {
	var unnamed []Need
	for _, place := range places {
		insideTag := skill.Selector{In: skill.Header, Path: "Etag", Pattern: `"([^"]+)"`}
		for _, proposed := range append(locate.SelectorsFor(place.read, s), insideTag) {
			from, fits := place.fit(proposed)
			if !fits || !r.in.gives(s, place.read, from) {
				continue
			}
			need := Need{Kind: NeedsBinding, Sample: s, Producer: place.read, From: from}
			if selectsVersion(from) {
				return need, true
			}
			isKnown := slices.ContainsFunc(unnamed, func(other Need) bool { return other.From.Path == from.Path })
			if from.In == skill.JSON && from.Pattern == "" && !keyNames.In(decode.LastKey(from.Path)) && !isKnown {
				unnamed = append(unnamed, need)
			}
		}
	}
	// If-Match can only have come from the record, so its one member with that value will do, whatever it is called.
	if isIfMatch(s) && len(unnamed) == 1 {
		return unnamed[0], true
	}
	return Need{}, false
}

func selectsVersion(from skill.Selector) bool {
	if field := fieldInCSS().FindStringSubmatch(from.Path); field != nil {
		return namesVersion(field[1])
	}
	return slices.ContainsFunc([]string{from.Param, from.Attr, from.Path}, namesVersion)
}
