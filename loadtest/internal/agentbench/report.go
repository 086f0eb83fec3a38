package agentbench

import (
	"errors"
	"fmt"
	"io"
	"math"
	"text/tabwriter"
)

// A Result is the scenario's last line. Each ratio is Wayfare's total over Playwright's, for the tasks that both did right.
type Result struct {
	// Tasks counts those that both did right. Wrong and Unfinished count the others.
	Tasks      int `json:"tasks"`
	Wrong      int `json:"wrong"`
	Unfinished int `json:"unfinished"`
	// Unlearned counts the tasks for which Wayfare learned no skill. Their repeats are done, and counted, in its browser.
	Unlearned int `json:"unlearned"`

	FirstBytes  float64 `json:"first_bytes_over_playwright"`
	RepeatBytes float64 `json:"repeat_bytes_over_playwright"`
	FirstText   float64 `json:"first_text_over_playwright"`
	RepeatText  float64 `json:"repeat_text_over_playwright"`
	FirstCalls  float64 `json:"first_calls_over_playwright"`
	RepeatCalls float64 `json:"repeat_calls_over_playwright"`
	FirstTime   float64 `json:"first_time_over_playwright"`
	RepeatTime  float64 `json:"repeat_time_over_playwright"`

	// RepeatBytesUnasked leaves out the questions, which a person sees and no model.
	RepeatBytesUnasked float64 `json:"repeat_bytes_without_questions_over_playwright"`

	// These two show how much depends on what Playwright's agent knows beforehand. The first is against one that never
	// has to read a page, and the second against one that remembers nothing and reads each page again.
	FirstBytesOverSearching float64 `json:"first_bytes_over_playwright_searching"`
	RepeatBytesOverReading  float64 `json:"repeat_bytes_over_playwright_reading"`
}

type report struct {
	tasks               []task
	playwright, wayfare side
}

// A verdict is how a task went on both sides. It is shown after the task's name.
type verdict string

const (
	right      verdict = ""
	unlearned  verdict = " (no skill)"
	unfinished verdict = " (unfinished)"
	wrong      verdict = " (WRONG)"
)

func (r report) verdict(task int) verdict {
	switch failure := errors.Join(r.playwright.outcomes[task].failure, r.wayfare.outcomes[task].failure); {
	case errors.Is(failure, errWrong):
		return wrong
	case failure != nil:
		return unfinished
	case !r.wayfare.outcomes[task].hasSkill:
		return unlearned
	}
	return right
}

// total leaves out a task that failed on either side, since stopping early is cheap.
func (r report) total(s side) (sum outcome) {
	sum.first = s.toolList
	for i, o := range s.outcomes {
		if v := r.verdict(i); v == right || v == unlearned {
			sum.first, sum.repeated = sum.first.plus(o.first), sum.repeated.plus(o.repeated)
		}
	}
	return sum
}

func (r report) result() Result {
	ours, theirs := r.total(r.wayfare), r.total(r.playwright)
	theirList := r.playwright.toolList.wireBytes
	result := Result{
		FirstBytes:  ratio(ours.first.wireBytes, theirs.first.wireBytes),
		RepeatBytes: ratio(ours.repeated.wireBytes, theirs.repeated.wireBytes),
		FirstCalls:  ratio(ours.first.calls, theirs.first.calls),
		RepeatCalls: ratio(ours.repeated.calls, theirs.repeated.calls),
		FirstTime:   ratio(ours.first.time, theirs.first.time),
		RepeatTime:  ratio(ours.repeated.time, theirs.repeated.time),
		FirstText:   ratio(ours.first.textBytes, theirs.first.textBytes),
		RepeatText:  ratio(ours.repeated.textBytes, theirs.repeated.textBytes),

		RepeatBytesUnasked: ratio(ours.repeated.wireBytes-ours.repeated.questionBytes, theirs.repeated.wireBytes),

		FirstBytesOverSearching: ratio(ours.first.wireBytes, theirList+theirs.repeated.wireBytes/repeats),
		RepeatBytesOverReading:  ratio(ours.repeated.wireBytes/repeats, theirs.first.wireBytes-theirList),
	}
	count := map[verdict]int{}
	for i := range r.tasks {
		count[r.verdict(i)]++
	}
	result.Tasks, result.Unlearned = count[right]+count[unlearned], count[unlearned]
	result.Wrong, result.Unfinished = count[wrong], count[unfinished]
	return result
}

// ratio rounds up, so that an aim is never met by rounding. It is zero if there is nothing to compare with.
func ratio[T ~int | ~int64](ours, theirs T) float64 {
	if theirs == 0 {
		return 0
	}
	return math.Ceil(float64(ours)*1000/float64(theirs)) / 1000
}

func (r report) failures() (all error) {
	for _, s := range []side{r.playwright, r.wayfare} {
		for i, o := range s.outcomes {
			if o.failure != nil {
				all = errors.Join(all, fmt.Errorf("%s failed %s, %w", s.name, r.tasks[i].name, o.failure))
			}
		}
	}
	return all
}

func (r report) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	const columns = "\tbytes\tcalls\tms"
	fmt.Fprintln(table, "\tfirst time\t\t\t\t\t\tmean of a repeat\t\t\t\t\t")
	fmt.Fprintln(table, "\tPlaywright\t\t\tWayfare\t\t\tPlaywright\t\t\tWayfare\t\t")
	fmt.Fprintln(table, "task"+columns+columns+columns+columns)
	row := func(name string, theirs, ours outcome) {
		fmt.Fprintln(table, name+theirs.first.cells(1)+ours.first.cells(1)+theirs.repeated.cells(repeats)+ours.repeated.cells(repeats))
	}
	row("(tool list)", outcome{first: r.playwright.toolList}, outcome{first: r.wayfare.toolList})
	for i, t := range r.tasks {
		row(t.name+string(r.verdict(i)), r.playwright.outcomes[i], r.wayfare.outcomes[i])
	}
	row("total", r.total(r.playwright), r.total(r.wayfare))
	return table.Flush()
}

// cells shows the mean of a cost that is the sum of several.
func (c cost) cells(of int) string {
	if c.calls == 0 {
		return "\t\t\t"
	}
	return fmt.Sprintf("\t%d\t%g\t%d", c.wireBytes/of, float64(c.calls)/float64(of), c.time.Milliseconds()/int64(of))
}
