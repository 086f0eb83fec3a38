package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/replay"
)

// An app is what the commands share.
type app struct {
	json           bool
	stdin          io.Reader
	stdout, stderr io.Writer
}

// agent opens the agent in WAYFARE_HOME, or else in the user's configuration folder.
func (a *app) agent() (*agent.Agent, error) {
	home := os.Getenv("WAYFARE_HOME")
	if home == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return nil, fmt.Errorf("set WAYFARE_HOME: %w", err)
		}
		home = filepath.Join(config, "wayfare")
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

// progress writes one line on standard error.
func (a *app) progress(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, format+"\n", args...)
}

// A failure is what a failed command prints under --json.
type failure struct {
	Status replay.Status `json:"status"`
	Error  string        `json:"error"`
}

func (a *app) printError(err error) {
	if a.json {
		_ = writeJSON(a.stdout, failure{Status: replay.Failed, Error: err.Error()})
	}
	a.progress("wayfare: %v", err)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// parseInputs reads repeated --input flags. Declare the flag with StringArrayVar, which keeps commas.
func parseInputs(flags []string) (map[string]string, error) {
	inputs := map[string]string{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--input takes NAME=VALUE, not %q", flag)
		}
		if _, twice := inputs[name]; twice {
			return nil, fmt.Errorf("--input %s is given twice", name)
		}
		inputs[name] = value
	}
	return inputs, nil
}
