package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/provision"
)

const lintersDir = "dev/lint/linters"

// pageScripts are the folders of scripts that run in a browser.
var pageScripts = []string{"learn/capture", "web/internal/ui/static"}

// lintJavaScript runs ESLint on every script, and type-checks every npm package.
// Packages are checked in copies, because a node_modules in the repository
// would be embedded in the programs and taken for Go source.
func lintJavaScript(ctx context.Context) error {
	copies, err := os.MkdirTemp("", "wayfare-lint-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(copies)
	packages, err := findPackages()
	if err != nil {
		return err
	}
	var node string
	for _, dir := range packages {
		node, err = provision.NodePackage(ctx, os.Stderr, filepath.Base(dir), os.DirFS(dir), filepath.Join(copies, dir))
		if err != nil {
			return err
		}
	}

	linters := filepath.Join(copies, lintersDir)
	modules := filepath.Join(linters, "node_modules")
	failures := check(ctx, "eslint", exec.Command(node, filepath.Join(modules, "eslint/bin/eslint.js"),
		"--config", filepath.Join(linters, "eslint.config.mjs"), "--max-warnings", "0", "."))
	typeCheck := func(options ...string) *exec.Cmd {
		strict := []string{filepath.Join(modules, "typescript/bin/tsc"), "--noEmit", "--allowJs", "--checkJs", "--strict", "--skipLibCheck", "--target", "es2024"}
		return exec.Command(node, append(strict, options...)...)
	}
	for _, dir := range packages {
		// A package without sources only pins a tool.
		if sources := find(dir, ".mjs"); len(sources) > 0 {
			tsc := typeCheck(append(sources, "--module", "nodenext", "--types", "node", "--typeRoots", filepath.Join(modules, "@types"))...)
			tsc.Dir = copies // Findings then carry the paths of the originals.
			failures = errors.Join(failures, check(ctx, "tsc "+dir, tsc))
		}
	}
	for _, dir := range pageScripts {
		failures = errors.Join(failures, check(ctx, "tsc "+dir, typeCheck(append(find(dir, ".js"), find(dir, ".d.ts")...)...)))
	}
	return failures
}

func find(dir, extension string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*"+extension))
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".min.js") })
}

func findPackages() (dirs []string, err error) {
	err = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && (name == "node_modules" || name == "testdata" || strings.HasPrefix(name, ".")) {
			return fs.SkipDir
		}
		if name == "package.json" {
			dirs = append(dirs, filepath.Dir(path))
		}
		return nil
	})
	return dirs, err
}
