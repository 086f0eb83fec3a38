package attribution

import (
	"errors"
	"math"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// A Delta is how much a contribution added (§5.2.2), in thousandths of a point.
type Delta int64

// Point is the delta of one point.
const Point Delta = 1000

// A Worth says what a route's lines of one kind earn: Points for each, but only for the First so many.
type Worth struct {
	Points int64 `json:"points"`
	First  int   `json:"first"`
}

// Rules turn the lines that the market has confirmed into deltas. The paper counts every changed line, but that would
// reward padding a skill and rewriting it back and forth, so each kind of line is capped here.
type Rules struct {
	Route     int64 `json:"route"`
	Parameter Worth `json:"parameter"`
	// Access is for auth and binding facts together.
	Access Worth `json:"access"`
	Error  Worth `json:"error"`
	Field  Worth `json:"field"`
	// Founding is the points that a skill's first publisher gets. They count only in the sales of that skill.
	Founding int64 `json:"founding"`
	// NoveltyBPS is the bonus, in basis points, for a change whose dissimilarity is 1.
	NoveltyBPS int64 `json:"novelty_bps"`
	// Threshold is in points. A version whose delta on a route is below it earns nothing there.
	Threshold int64 `json:"threshold"`
	// MaintainerDays is how long the author of a repair shares in sales.
	MaintainerDays int `json:"maintainer_days"`
	// RelapseDays is how long a repair must hold. If the skill needs another repair sooner, both count as one breakage.
	RelapseDays int `json:"relapse_days"`
}

// DefaultRules make a new route worth as much as thirty fields and one binding.
var DefaultRules = Rules{
	Route: 40, Parameter: Worth{6, 5}, Access: Worth{10, 2}, Error: Worth{3, 3}, Field: Worth{1, 30},
	Founding: 40, NoveltyBPS: 2500, Threshold: 3, MaintainerDays: 90, RelapseDays: 7,
}

// maxRule keeps every sum of deltas far from overflow.
const maxRule = 10_000

// Validate refuses rules that are negative or absurd.
func (r Rules) Validate() error {
	numbers := []int64{r.Route, r.Founding, r.NoveltyBPS, r.Threshold, int64(r.MaintainerDays), int64(r.RelapseDays)}
	for _, w := range []Worth{r.Parameter, r.Access, r.Error, r.Field} {
		numbers = append(numbers, w.Points, int64(w.First))
	}
	for _, n := range numbers {
		if n < 0 || n > maxRule {
			return errors.New("each number in the rules of attribution must be from 0 to 10000")
		}
	}
	return nil
}

// A Credit is what one line earned.
type Credit struct {
	Line   string
	Points int64
	Delta  Delta
}

// Credit returns what each new line of a route earns. before holds the lines that have ever earned, and after the same
// together with the lines just confirmed. Both are sorted. dissimilarity, from 0 to 1, is the distance between the
// embeddings of the two.
func (r Rules) Credit(before, after []string, dissimilarity float64) []Credit {
	seen := map[string]int{}
	for _, line := range before {
		kind, _ := r.worthOf(line)
		seen[kind]++
	}
	novelty := int64(math.Round(min(max(dissimilarity, 0), 1) * float64(Point)))
	var credits []Credit
	var total Delta
	for _, change := range Diff(before, after) {
		kind, worth := r.worthOf(change.Line)
		if !change.Added || seen[kind] >= worth.First || worth.Points == 0 {
			continue
		}
		seen[kind]++
		delta := Delta(worth.Points)*Point + Delta(worth.Points*novelty*r.NoveltyBPS/wholeBPS)
		credits, total = append(credits, Credit{change.Line, worth.Points, delta}), total+delta
	}
	if total < Delta(r.Threshold)*Point {
		return nil
	}
	return credits
}

func (r Rules) worthOf(line string) (string, Worth) {
	switch kind, _, _ := strings.Cut(line, " "); kind {
	case skill.FactRoute:
		// A route that replaces another has its own route line as well as the one that it inherits, so the cap is for
		// each line and not for the kind.
		return line, Worth{r.Route, 1}
	case skill.FactParameter:
		return kind, r.Parameter
	case skill.FactAuth, skill.FactBinding:
		return skill.FactAuth, r.Access
	case skill.FactError:
		return kind, r.Error
	case skill.FactField:
		return kind, r.Field
	default:
		return kind, Worth{}
	}
}

// Dissimilarity is one minus the cosine of two unit vectors, kept from 0 to 1.
func Dissimilarity(a, b []float32) float64 {
	var cosine float64
	for i := range min(len(a), len(b)) {
		cosine += float64(a[i]) * float64(b[i])
	}
	if math.IsNaN(cosine) {
		return 0
	}
	return min(max(1-cosine, 0), 1)
}
