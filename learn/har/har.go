// Package har reads HAR files, as browsers and proxies write them, into recordings.
//
// It reads one entry at a time, so memory follows the bodies that it keeps and
// not the file. Its errors never quote the file, which holds credentials.
package har

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/learn"
)

const (
	maxEntries    = 200_000
	maxEntryBytes = 64 << 20
	maxKeptBytes  = 256 << 20
)

var (
	errMalformed = errors.New("the file ends early or is not valid JSON: export it again")
	errNotHAR    = errors.New("the file is not a HAR: it has no list at log.entries")
	errEntrySize = fmt.Errorf("an entry is larger than %d MiB", maxEntryBytes>>20)
)

// A File is what a HAR held.
type File struct {
	Recording learn.Recording
	// Entries counts every entry, also the skipped ones.
	Entries int
	// Skipped counts the entries that were left out, by reason.
	Skipped map[string]int
}

// Read reads a HAR in UTF-8, or in UTF-16 with a byte-order mark.
func Read(r io.Reader) (File, error) {
	source := &meter{reader: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	p := &parser{source: source, decoder: json.NewDecoder(source), file: File{Skipped: map[string]int{}}}
	err := p.member("log", func() error { return p.member("entries", p.entries) })
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errMalformed
	}
	if err != nil {
		return File{}, err
	}
	slices.SortStableFunc(p.file.Recording.Exchanges, func(a, b learn.Exchange) int { return a.Started.Compare(b.Started) })
	return p.file, nil
}

// A meter refuses to read more than one entry's worth between resets.
type meter struct {
	reader io.Reader
	used   int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.used > maxEntryBytes {
		return 0, errEntrySize
	}
	n, err := m.reader.Read(p)
	m.used += n
	return n, err
}

type parser struct {
	source    *meter
	decoder   *json.Decoder
	file      File
	keptBytes int
}

func (p *parser) open(want json.Delim) error {
	token, err := p.decoder.Token()
	if err == nil && token != want {
		return errNotHAR
	}
	return err
}

// member reads an object, calling read at the named member and skipping the rest.
func (p *parser) member(name string, read func() error) error {
	if err := p.open('{'); err != nil {
		return err
	}
	found := false
	for p.decoder.More() {
		key, err := p.decoder.Token()
		if err == nil && key == name {
			found, err = true, read()
		} else if err == nil {
			err = p.decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := p.decoder.Token(); err != nil || found {
		return err
	}
	return errNotHAR
}

func (p *parser) entries() error {
	if err := p.open('['); err != nil {
		return err
	}
	for p.decoder.More() {
		if p.file.Entries++; p.file.Entries > maxEntries {
			return fmt.Errorf("the file has more than %d entries", maxEntries)
		}
		p.source.used = 0
		var e entry
		// Exporters disagree on types. A field of the wrong one stays empty and the rest is read.
		if err := p.decoder.Decode(&e); err != nil {
			if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); !wrongType {
				return err
			}
		}
		if reason := e.skipReason(); reason != "" {
			p.file.Skipped[reason]++
			continue
		}
		exchange := e.exchange()
		if p.keptBytes += size(exchange); p.keptBytes > maxKeptBytes {
			return fmt.Errorf("the file's pages and data come to more than %d MiB: record a shorter task", maxKeptBytes>>20)
		}
		p.file.Recording.Exchanges = append(p.file.Recording.Exchanges, exchange)
	}
	_, err := p.decoder.Token()
	return err
}

func size(e learn.Exchange) int {
	total := len(e.URL) + len(e.RequestBody) + len(e.ResponseBody)
	for _, frame := range e.Frames {
		total += len(frame.Data)
	}
	return total
}
