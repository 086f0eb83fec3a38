package keyvalue

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// cents is a setting that reads and writes itself, in dollars.
type cents int

func (c cents) String() string { return fmt.Sprintf("$%.2f", float64(c)/100) }

func (c *cents) Set(text string) error {
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if err != nil {
		return fmt.Errorf("%q is not dollars", text)
	}
	*c = cents(math.Round(dollars * 100))
	return nil
}

type sample struct {
	Hidden int    `json:"-"`
	Limit  *cents `json:"limit"`
	Group  struct {
		WaitSeconds int64   `json:"wait_seconds"`
		Count       int     `json:"count"`
		Share       float64 `json:"share"`
	} `json:"group"`
}

func set(s *sample, texts ...string) error {
	pairs, err := Parse(texts...)
	if err != nil {
		return err
	}
	return Set(s, pairs)
}

func TestWhatIsTypedIsListedInAFormThatReadsBack(t *testing.T) {
	var s, again sample
	require.NoError(t, set(&s, " LIMIT = 0.25", "group.wait-seconds=1h30m", "group.count=010", "group.share=.5"))
	require.Equal(t, []Pair{{"limit", "$0.25"}, {"group.wait_seconds", "5400"}, {"group.count", "10"}, {"group.share", "0.5"}}, List(s))
	require.NoError(t, Set(&again, List(s)))
	require.Equal(t, s, again)
	require.NoError(t, set(&s, "limit=Auto"))
	require.Nil(t, s.Limit)
}

func TestEveryBadPairIsNamed(t *testing.T) {
	err := set(&sample{}, "hidden=1", "share=1", "limit=a lot", "limit=1", "group.count=1.5", "group.share=NaN", "group.wait_seconds=1500ms")
	for _, want := range []string{
		`"hidden": choose from limit, group.*`, `"share": choose from group.share`, `limit: "a lot"`, "limit is given twice",
		"group.count: ", "group.share: ", "group.wait_seconds: ",
	} {
		require.ErrorContains(t, err, want)
	}
}
