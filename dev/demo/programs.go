package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/internal/child"
)

const commandTimeout = 3 * time.Minute

// A user runs one of the shipped programs, with settings of their own.
type user struct {
	narrator
	name     string
	program  string
	settings []string
}

// show prints a command, and runs it.
func (u user) show(ctx context.Context, report any, args ...string) error {
	u.echo(args)
	return u.run(ctx, report, args...)
}

func (u user) echo(args []string) {
	u.say("%s$ %s %s", u.name, filepath.Base(u.program), shellLine(args...))
}

// run runs a command with --json, and reads what it printed into report.
func (u user) run(ctx context.Context, report any, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var output bytes.Buffer
	cmd := u.command(append(args, "--json")...)
	cmd.Stdout = &output
	err := child.Run(ctx, cmd)
	if err == nil {
		err = json.Unmarshal(output.Bytes(), report)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", shellLine(args...), err, output.Bytes())
	}
	return nil
}

func (u user) command(args ...string) *exec.Cmd {
	return catalogue.Command(u.program, u.settings, args...)
}

// until repeats a check until it is met.
func until(ctx context.Context, met func() (bool, error)) error {
	for {
		if ok, err := met(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}
