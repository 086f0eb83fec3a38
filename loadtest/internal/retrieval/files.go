package retrieval

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/skill"
)

const maxLineBytes = 1 << 20

// A corpus is the endpoints of a file, and the skill for each.
type corpus struct {
	endpoints []stock.Endpoint
	skills    []*skill.Skill
	// byID and bySkill map an endpoint's id, and its skill's id, to their index in the two lists.
	byID, bySkill map[string]int
}

type query struct {
	Query    string   `json:"query"`
	Relevant []string `json:"relevant"`
	Source   string   `json:"source"`
}

func readCorpus(path string) (*corpus, error) {
	c := &corpus{byID: map[string]int{}, bySkill: map[string]int{}}
	return c, readLines(path, func(e stock.Endpoint) error {
		if _, taken := c.byID[e.ID]; taken || e.ID == "" {
			return fmt.Errorf("the id %q is empty or was used before", e.ID)
		}
		// The skill's id is a hash of the endpoint's, so that ties in a ranking do not depend on the order of the file.
		s, err := e.Skill(fmt.Sprintf("endpoint-%.10x", sha256.Sum256([]byte(e.ID))))
		if err != nil {
			return err
		}
		c.byID[e.ID], c.bySkill[s.ID] = len(c.skills), len(c.skills)
		c.endpoints, c.skills = append(c.endpoints, e), append(c.skills, s)
		return nil
	})
}

func readQueries(path string) (queries []query, err error) {
	err = readLines(path, func(q query) error {
		queries = append(queries, q)
		return search.Check(api.SearchRequest{Query: q.Query})
	})
	return queries, err
}

// readLines reads JSON Lines, and names the line of the first fault.
func readLines[T any](path string, handle func(T) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	number, taken := 1, 0
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		var value T
		if !utf8.Valid(line) {
			err = errors.New("it is not UTF-8")
		} else if err = json.Unmarshal(line, &value); err != nil {
			err = fmt.Errorf("each line must be one JSON object with the documented fields: %w", err)
		} else {
			err = handle(value)
		}
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", path, number, err)
		}
		taken++
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s, line %d: %w", path, number, err)
	}
	if taken == 0 {
		return fmt.Errorf("%s is empty", path)
	}
	return nil
}

func writeRankings(file *os.File, queries []query, rankings [][]string) error {
	out := bufio.NewWriter(file)
	encoder := json.NewEncoder(out)
	for i, q := range queries {
		if err := encoder.Encode(struct {
			Query string   `json:"query"`
			IDs   []string `json:"ids"`
		}{q.Query, rankings[i]}); err != nil {
			return err
		}
	}
	return errors.Join(out.Flush(), file.Close())
}
