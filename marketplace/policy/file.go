package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/internal/keyvalue"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

const (
	maxFileBytes = 64 << 10
	maxFileDepth = 8
)

// Text is the policy as a file that ReadEdit reads.
func (p Policy) Text() string {
	lines := []string{fmt.Sprintf("version = %d", p.Version)}
	for _, pair := range keyvalue.List(p) {
		lines = append(lines, pair.Key+" = "+pair.Value)
	}
	return strings.Join(lines, "\n")
}

// ReadEdit reads some or all settings, as lines of KEY = VALUE or as JSON. A version among them is the edit's Base.
func ReadEdit(file io.Reader) (e Edit, err error) {
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return e, err
	}
	if len(data) > maxFileBytes {
		return e, fmt.Errorf("a policy is at most %d bytes", maxFileBytes)
	}
	read := readLines
	if strings.HasPrefix(strings.TrimSpace(string(data)), "{") {
		read = readJSON
	}
	if e.Set, err = read(string(data)); err != nil {
		return e, err
	}
	isVersion := func(p keyvalue.Pair) bool { return p.Key == "version" }
	if i := slices.IndexFunc(e.Set, isVersion); i >= 0 {
		if e.Base, err = strconv.Atoi(e.Set[i].Value); err != nil {
			return e, fmt.Errorf("version: %q is not a whole number", e.Set[i].Value)
		}
		if e.Set = slices.Delete(e.Set, i, i+1); slices.ContainsFunc(e.Set, isVersion) {
			return e, errors.New("version is given twice")
		}
	}
	if len(e.Set) == 0 {
		return e, errors.New("it holds no setting")
	}
	return e, nil
}

func readLines(text string) ([]keyvalue.Pair, error) {
	var lines []string
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	pairs, err := keyvalue.Parse(lines...)
	for i := range pairs {
		pairs[i].Value = strings.Trim(pairs[i].Value, `"'`)
	}
	return pairs, err
}

// readJSON reads token by token. Decoding into a map would silently drop one of two settings with the same key.
func readJSON(text string) ([]keyvalue.Pair, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return readValue(decoder, nil)
}

func readValue(decoder *json.Decoder, path []string) (pairs []keyvalue.Pair, err error) {
	key := keyvalue.Key(strings.Join(path, "."))
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch value := token.(type) {
	case string:
		if isAmount(key) && !strings.ContainsAny(value, "$.") {
			return nil, fmt.Errorf(`%s: %q could be dollars or micro-USDC: write "$0.25" or 250000`, key, value)
		}
		return []keyvalue.Pair{{Key: key, Value: strings.TrimSpace(value)}}, nil
	case json.Number:
		if !isAmount(key) {
			return []keyvalue.Pair{{Key: key, Value: value.String()}}, nil
		}
		micro, err := value.Int64()
		if err != nil {
			return nil, fmt.Errorf(`%s: in JSON, an amount is whole micro-USDC, or dollars in quotes such as "$0.25"`, key)
		}
		return []keyvalue.Pair{{Key: key, Value: usdc.Amount(micro).Decimal()}}, nil
	}
	if token != json.Delim('{') || len(path) == maxFileDepth {
		return nil, fmt.Errorf("%q must be a number", key)
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		inner, err := readValue(decoder, append(path, strings.TrimSpace(fmt.Sprint(name))))
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, inner...)
	}
	_, err = decoder.Token()
	return pairs, err
}

func isAmount(key string) bool {
	return slices.Contains(keyvalue.List(Policy{}), keyvalue.Pair{Key: key, Value: usdc.Amount(0).String()})
}
