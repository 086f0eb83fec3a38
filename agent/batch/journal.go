package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/replay"
)

// A header is what never changes in a batch.
type header struct {
	Plan Plan `json:"plan"`
	// Folder is set if the person began the batch on the command line, and is where they were.
	Folder  string    `json:"folder,omitempty"`
	BegunAt time.Time `json:"begun_at"`
}

// A change is one line of a journal, and so is saved whole or not at all.
type change struct {
	Header *header `json:"header,omitempty"`
	// Items are new, or take the place of those with the same index.
	Items []item `json:"items,omitempty"`
	// Listed names steps whose items are now all known.
	Listed []int `json:"listed,omitempty"`
	// Asked is the id of the approval that the batch now waits for. It is empty once that is answered.
	Asked *string `json:"asked,omitempty"`
	// Dropped says why the remaining items will never run.
	Dropped string `json:"dropped,omitempty"`
}

// A state is the sum of a batch's changes.
type state struct {
	header
	items   []item
	listed  []int
	asked   string
	dropped string
}

func (st *state) apply(c change) error {
	if c.Header != nil {
		st.header = *c.Header
	}
	for _, it := range c.Items {
		switch {
		case it.Index < 0 || it.Index > len(st.items) || it.Step < 1 || it.Step > len(st.Plan.Steps):
			return errors.New("an item is out of place")
		case it.Index == len(st.items):
			st.items = append(st.items, it)
		default:
			st.items[it.Index] = it
		}
	}
	st.listed = append(st.listed, c.Listed...)
	if c.Asked != nil {
		st.asked = *c.Asked
	}
	if c.Dropped != "" {
		st.dropped = c.Dropped
	}
	return nil
}

func (st *state) itemsOf(step int) []item {
	return slices.DeleteFunc(slices.Clone(st.items), func(it item) bool { return it.Step != step })
}

func (st *state) waiting() []item {
	return slices.DeleteFunc(slices.Clone(st.items), func(it item) bool { return it.Status != NotRun })
}

func (st *state) isOver() bool {
	isOpen := func(it item) bool { return it.Status == NotRun || it.Status == sending }
	return st.dropped != "" || !slices.ContainsFunc(st.items, isOpen) && len(st.listed) == len(st.Plan.Steps)
}

// hasWritten reports whether any write may have reached its site.
func (st *state) hasWritten() bool {
	return slices.ContainsFunc(st.items, func(it item) bool {
		return it.Writes && slices.Contains([]replay.Status{sending, replay.Succeeded, replay.OutcomeUnknown}, it.Status)
	})
}

// A journal is the file of a batch that may have to be resumed. Only the holder of the batch's lock writes it.
type journal struct {
	path string
	// length is that of the whole lines, and zero until the first is saved.
	length int64
}

// read passes over a last line that has no end: it was cut short, so what it announced was never begun.
func (j *journal) read() (st state, _ error) {
	data, err := os.ReadFile(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return st, ErrNotFound
	} else if err != nil {
		return st, fmt.Errorf("read the batch: %w", err)
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	damaged := fmt.Errorf("the batch's file %s is damaged, so nothing more is sent. Look on the site for what was", j.path)
	for line := range bytes.Lines(data) {
		var c change
		if json.Unmarshal(line, &c) != nil || st.apply(c) != nil {
			return state{}, damaged
		}
	}
	if len(st.Plan.Steps) == 0 {
		return state{}, damaged
	}
	j.length = int64(len(data))
	return st, nil
}

// write returns once the change is on the disk.
func (j *journal) write(c change) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(c)
	switch {
	case err != nil:
	case j.length == 0:
		err = j.create(line.Bytes())
	default:
		err = j.extend(line.Bytes())
	}
	if err != nil {
		return fmt.Errorf("save the batch: %w", err)
	}
	j.length += int64(line.Len())
	return nil
}

// create need not sync the folder. If a power cut loses the file, there is no batch to resume.
func (j *journal) create(line []byte) error { return home.WritePrivate(j.path, line) }

func (j *journal) extend(line []byte) error {
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	// This removes what is left of a line that was cut short.
	if err = os.Truncate(j.path, j.length); err == nil {
		_, err = file.Write(line)
	}
	return errors.Join(err, file.Sync(), file.Close())
}
