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

// A row is one script, with the error that kept it from being right elsewhere.
type row struct {
	product string
	item    catalogue.Item
	err     error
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
}

func summarise(rows []row) Result {
	r := Result{Scripts: len(rows)}
	products, verdicts := map[string]bool{}, map[catalogue.Verdict]int{}
	for _, row := range rows {
		verdicts[catalogue.VerdictOf(row.err)]++
		if row.item.Listing == nil {
			continue
		}
		r.Skills++
		products[row.product] = true
		if row.item.SignsIn {
			r.SignedIn++
		}
		if row.item.Writes() {
			r.Writes++
		}
		if row.item.IsVerified() {
			r.Verified++
		}
	}
	r.Products, r.RightElsewhere = len(products), verdicts[catalogue.Right]
	r.Wrong, r.Refused, r.Unfinished = verdicts[catalogue.Wrong], verdicts[catalogue.Refused], verdicts[catalogue.Unfinished]
	return r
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

func printTable(out io.Writer, rows []row) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "script\tkind\tmarket\telsewhere\twhy")
	for _, r := range rows {
		kind, market := "read", "not listed"
		if r.item.Writes() {
			kind = "write"
		}
		if r.item.SignsIn {
			kind += ", signed in"
		}
		if r.item.IsVerified() {
			market = "verified"
		} else if r.item.Listing != nil {
			market = "unverified"
		}
		fmt.Fprintf(table, "%s/%s\t%s\t%s\t%s\t%s\n", r.product, r.item.Name, kind, market, catalogue.VerdictOf(r.err), r.why())
	}
	return table.Flush()
}
