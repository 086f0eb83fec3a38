// Package listfile reads a list of inputs from CSV or JSON, as people and spreadsheets save them.
//
// A value that would be left out or misread is an error that names its line.
package listfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

const maxBytes = 4 << 20

// ErrNoInput means that a column is neither an input nor ignored.
var ErrNoInput = errors.New("is none of the inputs")

// Columns are what a list may hold.
type Columns struct {
	Inputs []skill.Input
	// Ignored names the columns that are no inputs. Any other is an error, since it may be an input that is misspelt.
	Ignored []string
}

// A List is the sets of inputs in a file.
type List struct {
	Each []map[string]string
	// TitleRows counts the rows above the header, which were passed over.
	TitleRows int
}

// Text reads a file of text, without its byte-order mark.
func Text(file io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxBytes:
		return nil, fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return nil, errors.New("it is a workbook: save it as CSV UTF-8")
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	// The fence's first line stays as an empty one, so that lines keep their numbers.
	return fenced().ReplaceAll(text, []byte("$1")), nil
}

// fenced matches a list that was copied from a chat or a README, with the marks around it.
var fenced = lazyregexp.New("(?s)^\\s*```\\w*(\r?\n.*\n)```\\s*$")

// Read tells JSON from CSV by the first character.
func Read(file io.Reader, columns Columns) (list List, _ error) {
	text, err := Text(file)
	if err != nil {
		return list, err
	}
	if isJSON(text) {
		list.Each, err = columns.readJSON(text)
	} else {
		list, err = columns.readCSV(text)
	}
	if err == nil && len(list.Each) == 0 {
		err = errors.New("it has no rows")
	}
	return list, err
}

// plainName makes "First Name", "first-name" and "firstName" the same.
var plainName = strings.NewReplacer(" ", "", "_", "", "-", "", "\u00a0", "")

func alike(a, b string) bool {
	return strings.EqualFold(plainName.Replace(strings.TrimSpace(a)), plainName.Replace(strings.TrimSpace(b)))
}

// input returns the input that a heading names. Its spelling counts only if it tells two inputs apart.
func (c Columns) input(heading string) (skill.Input, bool) {
	if at := slices.IndexFunc(c.Inputs, func(in skill.Input) bool { return in.Name == heading }); at >= 0 {
		return c.Inputs[at], true
	}
	near := slices.DeleteFunc(slices.Clone(c.Inputs), func(in skill.Input) bool { return !alike(in.Name, heading) })
	if len(near) != 1 {
		return skill.Input{}, false
	}
	return near[0], true
}

func (c Columns) ignores(heading string) bool {
	return slices.ContainsFunc(c.Ignored, func(name string) bool { return alike(name, heading) })
}

// inputsUnder returns the input of each heading. One that is blank or ignored gets an input with no name.
func (c Columns) inputsUnder(headings []string) (inputs []skill.Input, _ error) {
	for _, heading := range headings {
		input, known := c.input(heading)
		switch {
		case c.ignores(heading) || strings.TrimSpace(heading) == "":
			input = skill.Input{}
		case !known:
			return nil, fmt.Errorf("%.80q %w (%s)", heading, ErrNoInput, c.names())
		case slices.Contains(inputs, input):
			return nil, fmt.Errorf("the input %s is there twice", input.Name)
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func (c Columns) names() string {
	var names []string
	for _, input := range c.Inputs {
		names = append(names, input.Name)
	}
	return strings.Join(names, ", ")
}
