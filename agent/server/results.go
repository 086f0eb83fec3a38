package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/agent/rows"
)

const (
	maxKeptBytes   = 64 << 20
	resultLifetime = 15 * time.Minute
)

var errNoResult = errors.New("no result has that cursor any more: run the call again, unless it was a write, which is done")

// A position places a part in its result. It is zero for a result that is whole.
type position struct {
	Part   int    `json:"part,omitempty"`
	Parts  int    `json:"parts,omitempty"`
	At     string `json:"at,omitempty" jsonschema:"The JSON Pointer of the list, object or text that this part continues."`
	Cursor string `json:"cursor,omitempty" jsonschema:"Gives the next part, to read_result."`
}

type part struct {
	Value json.RawMessage `json:"result"`
	position
}

// results holds long ones in memory while they are read, the oldest first.
type results struct {
	sync.Mutex
	kept  []*longResult
	bytes int
}

type longResult struct {
	id string
	// whole has every row and field, so that it can be queried in another way.
	whole json.RawMessage
	query rows.Query
	parts []part
	bytes int
}

// open returns the first part of a result, and keeps the others.
func (rs *results) open(whole json.RawMessage) (first part, note string) {
	return rs.openView(whole, rows.View{Value: whole}, rows.Query{})
}

// openView is open for what a query has left of a result.
func (rs *results) openView(whole json.RawMessage, view rows.View, query rows.Query) (first part, note string) {
	if len(view.Value) <= partBytes {
		return part{Value: view.Value}, view.Note
	}
	if long := rs.keep(whole, view.Value, query); long != nil {
		return long.parts[0], view.Note
	}
	parts := split(view.Value, "", 0)
	parts[0].Part, parts[0].Parts = 1, len(parts)
	return parts[0], strings.TrimSpace(view.Note +
		" The rest is too long to keep. If the call only reads, ask for fewer pages or fields.")
}

func (long *longResult) cursorOf(part int) string { return long.id + "." + strconv.Itoa(part) }

// keep holds value, which is what query leaves of whole, in parts. It returns nil if that is too long to hold.
func (rs *results) keep(whole, value json.RawMessage, query rows.Query) *longResult {
	long := &longResult{id: newID(), whole: whole, query: query, parts: split(value, "", 0), bytes: len(whole) + len(value)}
	for i := range long.parts {
		p := &long.parts[i]
		if p.Part, p.Parts = i+1, len(long.parts); p.Part < p.Parts {
			p.Cursor = long.cursorOf(p.Part + 1)
		}
		long.bytes += len(p.At)
	}
	if long.bytes > maxKeptBytes {
		return nil
	}
	rs.Lock()
	defer rs.Unlock()
	rs.kept, rs.bytes = append(rs.kept, long), rs.bytes+long.bytes
	for rs.bytes > maxKeptBytes {
		rs.drop(rs.kept[0].id)
	}
	// The timer holds only the id, or it would keep a dropped result in memory.
	id := long.id
	time.AfterFunc(resultLifetime, func() {
		rs.Lock()
		defer rs.Unlock()
		rs.drop(id)
	})
	return long
}

// index and drop need the lock.
func (rs *results) index(id string) int {
	return slices.IndexFunc(rs.kept, func(long *longResult) bool { return long.id == id })
}

func (rs *results) drop(id string) {
	if i := rs.index(id); i >= 0 {
		rs.bytes -= rs.kept[i].bytes
		rs.kept = slices.Delete(rs.kept, i, i+1)
	}
}

func (rs *results) find(cursor string) (*longResult, part, error) {
	id, number, _ := strings.Cut(cursor, ".")
	n, _ := strconv.Atoi(number)
	rs.Lock()
	defer rs.Unlock()
	if i := rs.index(id); i >= 0 && n >= 1 && n <= len(rs.kept[i].parts) {
		return rs.kept[i], rs.kept[i].parts[n-1], nil
	}
	return nil, part{}, fmt.Errorf("%.40q: %w", cursor, errNoResult)
}

type readInput struct {
	Cursor string `json:"cursor"`
	rows.Query
}

type readOutput struct {
	part
	Rows      *rows.Counts `json:"rows,omitempty"`
	Note      string       `json:"note,omitempty"`
	Untrusted string       `json:"untrusted"`
}

func (rs *results) read(_ context.Context, in readInput) (out readOutput, err error) {
	long, next, err := rs.find(in.Cursor)
	if err != nil {
		return out, err
	}
	out.part, out.Untrusted = next, untrusted
	// A caller that repeats its query with each cursor means to read on.
	query := in.Over(long.query)
	if query.Equal(long.query) {
		return out, nil
	}
	view, err := query.Apply(long.whole)
	if err != nil {
		return readOutput{}, invalid("%v", err)
	}
	out.Rows = view.Counts
	out.part, out.Note = rs.openView(long.whole, view, query)
	return out, nil
}
