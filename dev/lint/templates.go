package main

import (
	"context"
	"errors"
	"os/exec"
)

// templ must be the version in web's go:generate line.
const templ = "github.com/a-h/templ/cmd/templ@v0.3.1118"

// lintTemplates fails if a template is not formatted, or if the Go code that is committed was not generated from it.
func lintTemplates(ctx context.Context) error {
	inWeb := func(args ...string) *exec.Cmd {
		cmd := exec.Command("go", append([]string{"run", templ}, args...)...)
		cmd.Dir = "web"
		return cmd
	}
	return errors.Join(
		check(ctx, "templ generate", inWeb("generate", "-check", "-include-version=false")),
		check(ctx, "templ fmt", inWeb("fmt", "-fail", ".")),
	)
}
