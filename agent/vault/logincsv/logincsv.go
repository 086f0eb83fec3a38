// Package logincsv reads the CSV exports of browsers and password managers, also
// after a spreadsheet saved them. No error or reason quotes a cell.
package logincsv

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes = 16 << 20
	// maxLogins also counts the rows that are skipped.
	maxLogins = 50_000
	// maxTitleRows is how far down the header is looked for.
	maxTitleRows = 20
)

// A Login is one account at one origin.
type Login struct {
	// Row is counted as a spreadsheet counts.
	Row                        int
	Origin, Username, Password string
}

// A Skipped row gave no login.
type Skipped struct {
	Row    int    `json:"row"`
	Origin string `json:"origin,omitempty"`
	Reason string `json:"reason"`
	// NeedsAttention marks a login that was lost, as opposed to a row that holds none for a website.
	NeedsAttention bool `json:"needs_attention"`
	// Replaceable says that the row would be imported if saved passwords could be replaced.
	Replaceable bool `json:"-"`
}

// Read accounts for every row that is not empty.
func Read(file io.Reader) (logins []Login, skipped []Skipped, _ error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	switch {
	case err != nil:
		return nil, nil, err
	case len(text) > maxBytes:
		return nil, nil, fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return nil, nil, errors.New("it is a workbook or a ZIP archive: save it as CSV UTF-8, " +
			"or unpack it (Dashlane's logins are in credentials.csv)")
	}
	// Spreadsheets on a Mac end rows with a lone CR.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	rows, layout, err := findHeader(text)
	if err != nil {
		return nil, nil, err
	}
	for {
		cells, err := rows.next()
		if errors.Is(err, io.EOF) {
			return logins, skipped, nil
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%w: export the file again", err)
		}
		if _, repeated := layoutOf(cells); repeated || blank(cells) {
			continue
		}
		found, left := layout.read(rows.row, cells)
		if logins = append(logins, found...); len(found) == 0 {
			skipped = append(skipped, left)
		}
		if len(logins)+len(skipped) > maxLogins {
			return nil, nil, fmt.Errorf("it has more than %d logins", maxLogins)
		}
	}
}

// findHeader finds the separator with which one of the first rows reads as a header.
func findHeader(text []byte) (*rowReader, layout, error) {
	for _, separator := range ",;\t|" {
		rows := &rowReader{Reader: csv.NewReader(bytes.NewReader(text))}
		rows.Comma, rows.FieldsPerRecord = separator, -1
		for range maxTitleRows {
			cells, _ := rows.next()
			if found, ok := layoutOf(cells); ok {
				return rows, found, found.check(cells)
			}
		}
	}
	return nil, layout{}, errors.New("no row names the columns url, username and password, " +
		"as a password manager's CSV export does")
}

// A rowReader counts empty lines as rows, and a cell's own lines as none.
type rowReader struct {
	*csv.Reader
	row, lastLine int
}

func (r *rowReader) next() ([]string, error) {
	cells, err := r.Read()
	if err != nil {
		return nil, err
	}
	first, _ := r.FieldPos(0)
	last, _ := r.FieldPos(len(cells) - 1)
	r.row += first - r.lastLine
	r.lastLine = last + strings.Count(cells[len(cells)-1], "\n")
	return cells, nil
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}
