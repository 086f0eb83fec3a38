package listfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// maxTitleRows is how far down the header is looked for.
const maxTitleRows = 20

// A sheet is a CSV file that has been read as far as its header.
type sheet struct {
	*csv.Reader
	text      []byte
	header    []string
	titleRows int
	// named counts the headings that are inputs.
	named int
}

var (
	// Excel takes a file's separator from a first line such as sep=;
	separatorLine = lazyregexp.New(`(?i)^"?sep=(.)"?\n`)
	// Exports write ="007" so that a spreadsheet keeps the zeros.
	textFormula = lazyregexp.New(`^="([^"]*)"$`)
	// A spreadsheet saves a long number so, without its last digits.
	rounded = lazyregexp.New(`^\d[.,]\d+E\+\d\d$`)
	// Where cells are not separated by commas, the point may group thousands.
	maybeThousands = lazyregexp.New(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

func openSheet(text []byte, separator rune, titleRows int) sheet {
	s := sheet{Reader: csv.NewReader(bytes.NewReader(text)), text: text, titleRows: titleRows}
	s.Comma, s.FieldsPerRecord, s.TrimLeadingSpace = separator, -1, separator != '\t'
	for range titleRows + 1 {
		s.header, _ = s.Read() // A title need not be valid CSV.
	}
	return s
}

// checkQuotes finds a quoted cell that is not closed, and so would swallow the rows after it. A mark inside a cell
// that is not quoted, as in 3" nails, is only text.
func (s sheet) checkQuotes() error {
	for strict := openSheet(s.text, s.Comma, s.titleRows); ; {
		_, err := strict.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && !errors.Is(err, csv.ErrBareQuote) {
			return fmt.Errorf("line %d has a quotation mark out of place: put the whole cell in quotation marks, "+
				"and double those inside it", bad.StartLine)
		}
	}
}

// findHeader takes the separator and the row with which most headings are inputs.
func (c Columns) findHeader(text []byte) (best sheet, _ error) {
	separators := ",;\t|"
	if stated := separatorLine().FindSubmatch(text); stated != nil {
		separators, text = string(stated[1]), text[len(stated[0])-1:]
	}
	for _, separator := range separators {
		for titleRows := range maxTitleRows + 1 {
			s := openSheet(text, separator, titleRows)
			for _, heading := range s.header {
				if _, ok := c.input(heading); ok {
					s.named++
				}
			}
			if s.named > best.named {
				best = s
			}
		}
	}
	if best.named == 0 {
		return best, fmt.Errorf("no row names the inputs: begin the file with a header that has some of these: %s", c.names())
	}
	return best, nil
}

func (c Columns) readCSV(text []byte) (list List, _ error) {
	// Spreadsheets on a Mac end rows with a lone CR.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	s, err := c.findHeader(text)
	if err != nil {
		return list, err
	}
	inputs, err := c.inputsUnder(s.header)
	if err != nil {
		return list, fmt.Errorf("in the header, %w", err)
	}
	if err := s.checkQuotes(); err != nil {
		return list, err
	}
	list.TitleRows, s.LazyQuotes = s.titleRows, true
	for {
		cells, err := s.Read()
		if errors.Is(err, io.EOF) {
			return list, nil
		}
		if err != nil {
			return list, err
		}
		// Files that were joined repeat their header. With one column, that could as well be a value.
		if isHeader := len(cells) > 1 && slices.Equal(cells, s.header); isHeader || strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		row, err := s.valuesIn(cells, inputs)
		if err != nil {
			line, _ := s.FieldPos(0)
			return list, fmt.Errorf("line %d: %w", line, err)
		}
		list.Each = append(list.Each, row)
	}
}

// valuesIn leaves out a blank cell, so that its input has its default.
func (s sheet) valuesIn(cells []string, inputs []skill.Input) (map[string]string, error) {
	row := map[string]string{}
	for i, cell := range cells {
		cell = textFormula().ReplaceAllString(strings.TrimSpace(cell), "$1")
		switch {
		case cell == "":
		case i >= len(inputs) || strings.TrimSpace(s.header[i]) == "":
			return nil, fmt.Errorf("%.80q is under no heading: name its column, or put a cell that holds %q in quotation marks", cell, s.Comma)
		case inputs[i].Name == "":
		case rounded().MatchString(cell):
			return nil, fmt.Errorf("%q looks like a number that a spreadsheet has rounded: format its column as text, and type it again", cell)
		case inputs[i].Type == skill.TypeNumber && s.Comma == ';' && maybeThousands().MatchString(cell):
			return nil, fmt.Errorf("%q can be read in two ways: write it with no point, or with a fourth decimal", cell)
		case inputs[i].Type == skill.TypeBoolean:
			row[inputs[i].Name] = strings.ToLower(cell)
		default:
			row[inputs[i].Name] = cell
		}
	}
	return row, nil
}
