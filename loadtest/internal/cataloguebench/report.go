package cataloguebench

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/wayfare-market/wayfare/dev/catalogue"
)

// leastRightPercent of all scripts must be right elsewhere. One that was never listed counts against it.
const leastRightPercent = 95

// A trial is what became of one product.
type trial struct {
	product  string
	rows     []row
	explored exploration
}

// A row is one script, with the error that kept it from being right elsewhere.
type row struct {
	item catalogue.Item
	err  error
}

// why is the row's error on one line.
func (r row) why() string {
	if r.err == nil {
		return ""
	}
	return strings.Join(strings.Fields(r.err.Error()), " ")
}

// A Result is the scenario's last line. Each script is one of RightElsewhere, Wrong, Refused and Unfinished.
type Result struct {
	Scripts int `json:"scripts"`
	// Skills were listed, each under an id of its own. Products, SignedIn, Writes and Verified count among those.
	Skills         int `json:"skills"`
	Products       int `json:"products"`
	SignedIn       int `json:"signed_in"`
	Writes         int `json:"writes"`
	Verified       int `json:"verified"`
	RightElsewhere int `json:"right_elsewhere"`
	Wrong          int `json:"wrong"`
	Refused        int `json:"refused"`
	Unfinished     int `json:"unfinished"`
	// Explored counts the skills that `wayfare explore` proved, and FoundUnaided the scripts whose route one of them has.
	Explored     int `json:"explored"`
	FoundUnaided int `json:"found_unaided"`
}

func summarise(trials ...trial) (r Result) {
	verdicts := map[catalogue.Verdict]int{}
	for _, t := range trials {
		listedBefore := r.Skills
		for _, row := range t.rows {
			r.Scripts++
			verdicts[catalogue.VerdictOf(row.err)]++
			if row.item.Listing != nil {
				r.countListed(row.item)
			}
			if t.explored.found[row.item.Name] {
				r.FoundUnaided++
			}
		}
		if r.Skills > listedBefore {
			r.Products++
		}
		r.Explored += t.explored.skills
	}
	r.RightElsewhere, r.Wrong = verdicts[catalogue.Right], verdicts[catalogue.Wrong]
	r.Refused, r.Unfinished = verdicts[catalogue.Refused], verdicts[catalogue.Unfinished]
	return r
}

func (r *Result) countListed(item catalogue.Item) {
	r.Skills++
	if item.SignsIn {
		r.SignedIn++
	}
	if item.Writes() {
		r.Writes++
	}
	if item.IsVerified() {
		r.Verified++
	}
}

func (r Result) check() error {
	if r.Wrong > 0 {
		return fmt.Errorf("%d skills were wrong", r.Wrong)
	}
	if 100*r.RightElsewhere < leastRightPercent*r.Scripts {
		return fmt.Errorf("%d of %d scripts were right elsewhere, which is under %d%%", r.RightElsewhere, r.Scripts, leastRightPercent)
	}
	return nil
}

// printTables writes a line for each script, and then one for each product.
func printTables(out io.Writer, trials []trial) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "script\tkind\tmarket\tfound_unaided\telsewhere\twhy")
	for _, t := range trials {
		for _, r := range t.rows {
			found := "no"
			if t.explored.found[r.item.Name] {
				found = "yes"
			}
			fmt.Fprintf(table, "%s/%s\t%s\t%s\t%s\t%s\t%s\n",
				t.product, r.item.Name, r.kind(), r.listing(), found, catalogue.VerdictOf(r.err), r.why())
		}
	}
	fmt.Fprintln(table, "\nproduct\tscripts\tlisted\tverified\tright\twrong\trefused\tunfinished\texplored\tfound_unaided")
	for _, t := range trials {
		r := summarise(t)
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n",
			t.product, r.Scripts, r.Skills, r.Verified, r.RightElsewhere, r.Wrong, r.Refused, r.Unfinished, r.Explored, r.FoundUnaided)
	}
	return table.Flush()
}

func (r row) kind() string {
	kind := "read"
	if r.item.Writes() {
		kind = "write"
	}
	if r.item.SignsIn {
		kind += ", signed in"
	}
	return kind
}

func (r row) listing() string {
	switch {
	case r.item.IsVerified():
		return "verified"
	case r.item.Listing != nil:
		return "unverified"
	default:
		return "not listed"
	}
}
