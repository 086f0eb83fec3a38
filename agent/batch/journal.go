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
	"github.com/wayfare-market/wayfare/agent/recordings"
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

// A journal is the file of a batch that may have to be resumed. Only the holder of the batch's lock writes it. It is
// encrypted, since inputs and results may be as private as a recording.
type journal struct {
	path string
	keys recordings.Keys
	seal seal
	// length is that of the whole lines, and zero until the first is saved.
	length int
}

// read passes over a last line that has no end: it was cut short, so what it announced was never begun.
func (j *journal) read() (st state, _ error) {
	data, err := os.ReadFile(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return st, ErrNotFound
	} else if err != nil {
		return st, fmt.Errorf("read the batch: %w", err)
	}
	key, err := j.keys.Existing()
	if err != nil {
		return st, fmt.Errorf("read the batch: %w: %w", recordings.ErrNoKey, err)
	}
	damaged := fmt.Errorf("the batch's file %s is damaged, so nothing more is sent. Look on the site for what was", j.path)
	offset := bytes.IndexByte(data, '\n') + 1
	if j.seal, err = sealIn(data[:offset], key); err != nil {
		return st, damaged
	}
	for line := range bytes.Lines(data[offset : bytes.LastIndexByte(data, '\n')+1]) {
		var c change
		plain, err := j.seal.open(line, offset)
		if err != nil || json.Unmarshal(plain, &c) != nil || st.apply(c) != nil {
			return state{}, damaged
		}
		offset += len(line)
	}
	if len(st.Plan.Steps) == 0 {
		return state{}, damaged
	}
	j.length = offset
	return st, nil
}

// write returns once the change is on the disk.
func (j *journal) write(c change) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(c)
	switch {
	case err != nil:
	case j.length == 0:
		err = j.create(plain.Bytes())
	default:
		err = j.extend(plain.Bytes())
	}
	if err != nil {
		return fmt.Errorf("save the batch: %w", err)
	}
	return nil
}

// create need not sync the folder. If a power cut loses the file, there is no batch to resume.
func (j *journal) create(plain []byte) error {
	key, err := j.keys.Ensure()
	if err != nil {
		return fmt.Errorf("%w: %w", recordings.ErrNoKey, err)
	}
	var lines []byte
	if j.seal, lines, err = newSeal(key); err != nil {
		return err
	}
	lines = append(lines, j.seal.close(plain, len(lines))...)
	if err = home.WritePrivate(j.path, lines); err == nil {
		j.length = len(lines)
	}
	return err
}

func (j *journal) extend(plain []byte) error {
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	line := j.seal.close(plain, j.length)
	// This removes what is left of a line that was cut short.
	if err = os.Truncate(j.path, int64(j.length)); err == nil {
		_, err = file.Write(line)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		j.length += len(line)
	}
	return err
}
