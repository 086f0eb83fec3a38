package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/replay"
)

// An app is what the commands share.
type app struct {
	json           bool
	stdin          io.Reader
	stdout, stderr io.Writer
	// asking is set while a question waits for the person, who is then not reminded of slow work.
	asking atomic.Bool
}

// agentHome is WAYFARE_HOME, or else a folder in the user's configuration folder.
func agentHome() (string, error) {
	if home := os.Getenv("WAYFARE_HOME"); home != "" {
		return home, nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("set WAYFARE_HOME: %w", err)
	}
	return filepath.Join(config, "wayfare"), nil
}

func (a *app) agent() (*agent.Agent, error) {
	home, err := agentHome()
	if err != nil {
		return nil, err
	}
	ag, err := agent.Open(home)
	if err == nil {
		ag.UseMarket(marketURL())
	}
	return ag, err
}

// print writes value under --json, and otherwise the text for a person.
func (a *app) print(value any, text string) error {
	if a.json {
		return writeJSON(a.stdout, value)
	}
	_, err := fmt.Fprintln(a.stdout, strings.TrimSuffix(text, "\n"))
	return err
}

// progress writes a message on standard error. It may quote a site, so it cannot steer the terminal.
func (a *app) progress(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, withoutControls(inWords(format, args...)))
}

// A failure is what a failed command prints under --json.
type failure struct {
	Status replay.Status `json:"status"`
	Error  string        `json:"error"`
}

func (a *app) printError(status replay.Status, err error) {
	if a.json {
		_ = writeJSON(a.stdout, failure{Status: status, Error: wording.Explain(err)})
	}
	a.progress("wayfare: %v", err)
}

func writeJSON(w io.Writer, value any) error {
	compact, err := wording.JSON(value)
	if err != nil {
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
	inputs := map[string]string{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if !ok || name == "" {
			return nil, usageError{fmt.Errorf("--input takes NAME=VALUE, not %q", flag)}
		}
		if _, twice := inputs[name]; twice {
			return nil, usageError{fmt.Errorf("--input %s is given twice", name)}
		}
		inputs[name] = value
	}
	return inputs, nil
}
