package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A terminal is how commands talk to their user: a person, or a script that has asked for JSON.
type terminal struct {
	json           bool
	stdin          io.Reader
	stdout, stderr io.Writer
	// watched says that standard error is a terminal.
	watched bool
	// asking is set while a question waits for the person, who is then not reminded of slow work.
	asking atomic.Bool
}

func newTerminal(stdin io.Reader, stdout, stderr io.Writer) *terminal {
	return &terminal{stdin: stdin, stdout: &screen{out: stdout}, stderr: &screen{out: stderr}, watched: isTerminal(stderr)}
}

// print writes value under --json, and otherwise the text for a person.
func (t *terminal) print(value any, text string) error {
	if t.json {
		return writeJSON(t.stdout, value)
	}
	_, err := fmt.Fprintln(t.stdout, strings.TrimSuffix(text, "\n"))
	return err
}

// progress writes a message on standard error.
func (t *terminal) progress(format string, args ...any) {
	_, _ = fmt.Fprintln(t.stderr, inWords(format, args...))
}

// A failure is what a failed command prints under --json.
type failure struct {
	Status replay.Status `json:"status"`
	Error  string        `json:"error"`
}

func (t *terminal) printError(status replay.Status, err error) {
	if t.json {
		_ = writeJSON(t.stdout, failure{Status: status, Error: wording.Explain(err)})
	}
	t.progress("wayfare: %v", err)
}

// maxIndentedBytes is more than a person reads. Indenting deeply nested JSON can make it hundreds of times longer.
const maxIndentedBytes = 128 << 10

func writeJSON(w io.Writer, value any) error {
	compact, err := wording.JSON(value)
	if err != nil {
		return err
	}
	if len(compact) > maxIndentedBytes {
		if _, err = w.Write(compact); err == nil {
			_, err = io.WriteString(w, "\n")
		}
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		return err
	}
	_, err = w.Write(append(indented.Bytes(), '\n'))
	return err
}

// parseInputs reads repeated --input flags. Declare the flag with StringArrayVar, which keeps commas.
func parseInputs(flags []string) (map[string]string, error) {
	inputs, given := map[string]string{}, map[string][]string{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if !ok || name == "" {
			return nil, usageError{fmt.Errorf("--input takes NAME=VALUE, not %q", flag)}
		}
		// A name that is repeated gives a list, which an input that takes one value refuses.
		if inputs[name], given[name] = value, append(given[name], value); len(given[name]) > 1 {
			inputs[name] = skill.List(given[name]...)
		}
	}
	return inputs, nil
}
