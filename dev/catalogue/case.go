package catalogue

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/dev/apps"
)

// Cases is how many cases a script has on one installation. No two of them share a station, a crew, an instrument or
// a fault. The first Lessons of them are for teaching.
const (
	Cases   = apps.Variety
	Lessons = 2
)

// A Case is a script's inputs on one installation, with what makes the outcome right.
type Case struct {
	Inputs map[string]string
	// Want are the values that a read's answer has, or that a write stores. A read's answer has none of Others.
	Want, Others []string
	// Stored is a write's query for apps.Installation.LookUp.
	Stored string
}

// Case returns the nth case. It is about one repair, and in the script these stand for that repair's values:
//
//	$station $crew $instrument $fault $code $serial
//	$number  its place among all repairs, from 1
//	$place   its place among those of its station
//	$field   "instrument" or "fault" by turns; $value is the repair's value of it
//	$user    the name of the installation's first account
//	$new     a word that no other case or installation has; $new2 is another
func (s Script) Case(d apps.Data, n int) Case {
	fresh := func(name string) string {
		sum := crc32.ChecksumIEEE(fmt.Append(nil, cmp.Or(s.Undoes, s.Name), name, d.Password, n))
		return fmt.Sprintf("nw%07d", sum%10_000_000)
	}
	draw := newDrawing(d, n, fresh)
	c := Case{Inputs: draw.all(s.Inputs), Stored: draw.text(s.Stored)}
	if s.Writes() {
		typed := fmt.Sprint(c.Inputs)
		c.Want = slices.DeleteFunc([]string{fresh("new"), fresh("new2")}, func(word string) bool { return !strings.Contains(typed, word) })
		return c
	}
	for _, r := range d.Repairs {
		other := draw
		other.repair = r
		if slices.ContainsFunc(s.Same, func(name string) bool { return other.value(name) != draw.value(name) }) {
			c.Others = append(c.Others, other.text(s.Shows))
		} else {
			c.Want = append(c.Want, other.text(s.Shows))
		}
	}
	c.Others = slices.DeleteFunc(c.Others, func(value string) bool { return slices.Contains(c.Want, value) })
	return c
}

// A drawing gives a script's $NAME the values of one repair.
type drawing struct {
	data   apps.Data
	repair apps.Repair
	field  string
	fresh  func(name string) string
}

func newDrawing(d apps.Data, n int, fresh func(name string) string) drawing {
	repair := d.Like(apps.Repair{Station: d.Stations[n], Instrument: d.Instruments[n], Fault: d.Faults[n]})[0]
	return drawing{d, repair, []string{"instrument", "fault"}[n%2], fresh}
}

func (d drawing) text(template string) string { return os.Expand(template, d.value) }

func (d drawing) all(templates map[string]string) map[string]string {
	drawn := map[string]string{}
	for name, template := range templates {
		drawn[name] = d.text(template)
	}
	return drawn
}

// value leaves an unknown name as it stands, where a test of the scripts finds it.
func (d drawing) value(name string) string {
	r := d.repair
	switch name {
	case "new", "new2":
		return d.fresh(name)
	case "station":
		return r.Station
	case "crew":
		return r.Crew
	case "instrument":
		return r.Instrument
	case "fault":
		return r.Fault
	case "code":
		return r.Code
	case "serial":
		return r.Serial
	case "number":
		return strconv.Itoa(1 + slices.Index(d.data.Repairs, r))
	case "place":
		return strconv.Itoa(1 + slices.Index(d.data.Like(apps.Repair{Station: r.Station}), r))
	case "field":
		return d.field
	case "value":
		return d.value(d.field)
	case "user":
		return d.data.Username
	default:
		return "$" + name
	}
}

// CheckAnswer returns what is wrong with a read's answer, if anything is.
func (c Case) CheckAnswer(answer string) error {
	for _, value := range c.Want {
		if !strings.Contains(answer, value) {
			return fmt.Errorf("the answer lacks %s", value)
		}
	}
	for _, value := range c.Others {
		if strings.Contains(answer, value) {
			return fmt.Errorf("the answer has %s, which was not asked for", value)
		}
	}
	return nil
}

// CheckStored returns an error unless each of a write's values is stored just so many times.
func (c Case) CheckStored(stored string, times int) error {
	for _, value := range c.Want {
		if found := strings.Count(stored, value); found != times {
			return fmt.Errorf("%s is stored %d times, not %d", value, found, times)
		}
	}
	return nil
}
