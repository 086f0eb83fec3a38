package ui

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Chart has one value of each series at each label. Bars are stacked.
type Chart struct {
	Title string
	// Across is the title of the horizontal axis, such as "Day (UTC)".
	Across string
	Unit   Unit
	Labels []string
	// Series are up to five. Their values are in the unit's smallest step, and may be negative.
	Series []Series
	// Steps draws one series as a line that holds its value until the next.
	Steps bool
	// Empty is shown in place of the chart if every value is zero.
	Empty string
	// first is the day of the first label, in a chart by days.
	first time.Time
}

// A Series is one colour of a chart.
type Series struct {
	Name   string
	Values []int64
}

// A Unit names an axis, and writes its values exactly.
type Unit struct {
	Name  string
	Write func(int64) string
}

// USDC is the unit of values in micro-USDC.
var USDC = Unit{"USDC", func(n int64) string { return usdc.Amount(n).String() }}

// Counted is the unit of things that are counted, such as "Calls".
func Counted(name string) Unit { return Unit{name, Count[int64]} }

// ChartDays is how far back a chart by days goes, today included.
const ChartDays = 30

const day = 24 * time.Hour

// FirstDay is the start of the first UTC day in such a chart.
func FirstDay(now time.Time) time.Time { return now.UTC().Truncate(day).AddDate(0, 0, 1-ChartDays) }

// Daily returns a chart by days with all of its values zero.
func Daily(title, empty string, unit Unit, now time.Time, series ...string) Chart {
	c := Chart{Title: title, Empty: empty, Unit: unit, Across: "Day (UTC)", first: FirstDay(now)}
	for i := range ChartDays {
		c.Labels = append(c.Labels, c.first.AddDate(0, 0, i).Format("2 Jan"))
	}
	for _, name := range series {
		c.Series = append(c.Series, Series{name, make([]int64, ChartDays)})
	}
	return c
}

// Add counts value on its day, if the chart has that day.
func (c Chart) Add(series int, at time.Time, value int64) {
	if column := int(at.Sub(c.first) / day); !at.Before(c.first) && column < ChartDays {
		c.Series[series].Values[column] += value
	}
}

// Sum adds up one series.
func (c Chart) Sum(series int) (sum int64) {
	for _, value := range c.Series[series].Values {
		sum += value
	}
	return sum
}

// A scale places values in percent from the top, so that a chart fits any width and its text keeps its size.
type scale struct{ low, high, step int64 }

func (c Chart) scale() scale {
	var low, high int64
	for i := range c.Labels {
		var below, above int64
		for _, s := range c.Series {
			below, above = below+min(s.Values[i], 0), above+max(s.Values[i], 0)
		}
		low, high = min(low, below), max(high, above)
	}
	const mostIntervals = 4
	step := int64(1)
	for i := 0; (high-low)/mostIntervals >= step && high-low > mostIntervals*step; i++ {
		step = []int64{2, 5, 10}[i%3] * int64(math.Pow10(i/3))
	}
	return scale{-((step - 1 - low) / step) * step, (high + step - 1) / step * step, step}
}

func (s scale) isEmpty() bool { return s.low == s.high }

func (s scale) y(value int64) float64 { return 100 * float64(s.high-value) / float64(s.high-s.low) }

// ticks are from the top down.
func (s scale) ticks() (values []int64) {
	for value := s.high; value >= s.low; value -= s.step {
		values = append(values, value)
	}
	return values
}

func (c Chart) x(column float64) float64 { return 100 * column / float64(len(c.Labels)) }

type bar struct {
	series      int
	top, height float64
}

func (c Chart) bars(s scale, column int) (bars []bar) {
	var below, above int64
	for i, series := range c.Series {
		value := series.Values[column]
		below, above = below+min(value, 0), above+max(value, 0)
		top := above
		if value < 0 {
			top = below - value
		}
		if value != 0 {
			bars = append(bars, bar{i, s.y(top), math.Abs(s.y(value) - s.y(0))})
		}
	}
	return bars
}

// labelled returns the few columns that get a label, so that the labels fit on a phone.
func (c Chart) labelled() []int {
	last := len(c.Labels) - 1
	return slices.Compact([]int{0, last / 2, last})
}

func (c Chart) anchor(column int) (x float64, anchor string) {
	switch few := len(c.Labels) <= 7; {
	case column == 0 && !few:
		return 0, "start"
	case column == len(c.Labels)-1 && !few:
		return 100, "end"
	default:
		return c.x(float64(column) + 0.5), "middle"
	}
}

func (c Chart) reading(column int) string {
	text := c.Labels[column]
	for _, s := range c.Series {
		text += "\n" + s.Name + ": " + c.Unit.Write(s.Values[column])
	}
	return text
}

func (c Chart) headings() []string {
	headings := []string{c.Across}
	for _, s := range c.Series {
		headings = append(headings, "#"+s.Name)
	}
	return headings
}

func percent(value float64) string { return fmt.Sprintf("%.3f%%", value) }

func colour(series int) string { return fmt.Sprint("series-", series) }
