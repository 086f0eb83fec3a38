// Package apptasks has tasks for the applications of package apps: the steps that do each in a browser, the same task
// written by hand over HTTP, and its right answers.
//
// The right answers come from the seed data alone, never from the application or from Wayfare.
package apptasks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/dev/apps"
)

// Lessons is how many of a task's cases are for teaching. No later case shares an input's value with those.
const Lessons = 2

// A Suite is a product with its tasks. The reads come first, since a write adds to what they would see.
type Suite struct {
	Product apps.Product
	SignIn  SignIn
	Tasks   []Task
}

// All returns the suite of every product, for installations that have this data.
func All(d apps.Data) []Suite {
	return []Suite{datasette(d), gitea(d), jupyterLab(d), radicale(d), trac(d)}
}

// Script returns all the steps of a task at an origin, from a new browser. The first is a goto.
func (s Suite) Script(origin string, task Task) []string {
	once, eachTime := s.Parts(origin, task)
	return append(once, eachTime...)
}

// Parts splits Script into the steps that a browser needs only once, and those that it does for each case.
func (s Suite) Parts(origin string, task Task) (once, eachTime []string) {
	from := func(path string, steps []string) []string { return append([]string{"goto " + origin + path}, steps...) }
	switch {
	case !task.NeedsLogin:
		return nil, from(task.Start, task.Steps)
	case s.SignIn.LastsOnePage:
		return nil, from(s.SignIn.Start, slices.Concat(s.SignIn.Steps, task.Steps))
	default:
		return from(s.SignIn.Start, s.SignIn.Steps), from(task.Start, task.Steps)
	}
}

// A SignIn is how a product's user signs in.
type SignIn struct {
	// Start is the path of the login page. Steps are as in a Task.
	Start string
	Steps []string
	// LastsOnePage says that the product forgets the login at each page load. Tasks then go on from the login page.
	LastsOnePage bool
	ByHand       func(context.Context, *apps.Client) error
}

// Inputs are a task's values, by name.
type Inputs = map[string]string

// A Request does something over plain HTTP, and returns the part of the response that holds the answer.
type Request func(context.Context, *apps.Client, Inputs) (string, error)

// A Task is one thing that a user of a product does.
type Task struct {
	Name, Intent string
	NeedsLogin   bool
	// Start is the path of the first page. Steps and Answer are as `wayfare browse` takes them in --do and --answer.
	Start  string
	Steps  []string
	Answer string
	// Case returns the nth case. Those of a read repeat, and those of a write never do.
	Case func(n int) Case
	// ByHand makes the fewest requests that get the answer which the page shows, on a session that is already open.
	ByHand Request
	// ReadBack is set for a write. It asks the product what is stored at the place that the inputs name.
	ReadBack Request
}

// A Case is a task's inputs, with what makes an answer to them right.
type Case struct {
	Inputs Inputs
	// Want are the values that a right answer has. It has none of Others.
	Want, Others []string
}

// Check returns what is wrong with an answer, if anything is.
func (c Case) Check(answer string) error {
	for _, value := range c.Want {
		if !strings.Contains(answer, value) {
			return fmt.Errorf("it lacks %s", value)
		}
	}
	for _, value := range c.Others {
		if strings.Contains(answer, value) {
			return fmt.Errorf("it has %s, which was not asked for", value)
		}
	}
	return nil
}

// CheckStored returns an error unless a write's values were stored exactly once.
func (c Case) CheckStored(stored string) error {
	for _, value := range c.Want {
		if times := strings.Count(stored, value); times != 1 {
			return fmt.Errorf("%s is stored %d times", value, times)
		}
	}
	return nil
}

// Subject returns the repair that the nth case is about. Each lesson has its own, and later cases take turns with the
// rest. No two of them share a station, an instrument or a fault.
func Subject(d apps.Data, n int) apps.Repair {
	if n >= Lessons {
		n = Lessons + n%(apps.Variety-Lessons)
	}
	return d.Like(apps.Repair{Station: d.Stations[n], Instrument: d.Instruments[n], Fault: d.Faults[n]})[0]
}

func code(r apps.Repair) string   { return r.Code }
func serial(r apps.Repair) string { return r.Serial }

// Reading is the case whose answer has the mark of each repair like the pattern, and of no other repair.
func Reading(d apps.Data, inputs Inputs, mark func(apps.Repair) string, pattern apps.Repair) Case {
	c, wanted := Case{Inputs: inputs}, d.Like(pattern)
	for _, r := range d.Repairs {
		if slices.Contains(wanted, r) {
			c.Want = append(c.Want, mark(r))
		} else {
			c.Others = append(c.Others, mark(r))
		}
	}
	return c
}

// NewMark returns a value that only the nth case of a write uses. kind tells apart the values of one case.
func NewMark(kind string, n int) string { return fmt.Sprintf("%s%06d", kind, 500_000+7919*n%499_979) }

// between returns the text from the first from up to the next to. It is empty if from is missing.
func between(text, from, to string) string {
	_, rest, _ := strings.Cut(text, from)
	inner, _, _ := strings.Cut(rest, to)
	return inner
}
