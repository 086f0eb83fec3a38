package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/internal/child"
)

// A Patch replaces text that must stand exactly once in File, a path from the module's root.
type Patch struct{ File, Old, New string }

// Build compiles wayfared into dir and returns its path. Patches go through
// the compiler's overlay, so the source is left as it is.
func Build(ctx context.Context, dir string, patches ...Patch) (string, error) {
	root, err := sourceRoot(ctx)
	if err != nil {
		return "", err
	}
	overlay, err := writeOverlay(root, dir, patches)
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "wayfared")
	build := exec.Command("go", "build", "-overlay", overlay, "-o", program, "./cmd/wayfared")
	build.Dir = root
	if err := child.Run(ctx, build); err != nil {
		return "", fmt.Errorf("build wayfared, from within its checkout: %w", err)
	}
	return program, nil
}

// BuildAgent compiles wayfare into dir and returns its path.
func BuildAgent(ctx context.Context, dir string) (string, error) {
	program := filepath.Join(dir, "wayfare")
	build := exec.Command("go", "build", "-o", program, "github.com/wayfare-market/wayfare/cmd/wayfare")
	if err := child.Run(ctx, build); err != nil {
		return "", fmt.Errorf("build wayfare, from within its checkout: %w", err)
	}
	return program, nil
}

func sourceRoot(ctx context.Context) (string, error) {
	var found strings.Builder
	locate := exec.Command("go", "env", "GOMOD")
	locate.Stdout = &found
	if err := child.Run(ctx, locate); err != nil {
		return "", fmt.Errorf("find Wayfare's source: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(found.String())), nil
}

// Apply returns the patched text of each file under root, by its path.
func Apply(root string, patches []Patch) (map[string]string, error) {
	texts := map[string]string{}
	for _, patch := range patches {
		path := filepath.Join(root, patch.File)
		if _, read := texts[path]; !read {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, fmt.Errorf("the patch no longer fits: %w", err)
			}
			texts[path] = string(text)
		}
		if n := strings.Count(texts[path], patch.Old); n != 1 {
			return nil, fmt.Errorf("the patch no longer fits: %s holds %q %d times, not once", patch.File, patch.Old, n)
		}
		texts[path] = strings.Replace(texts[path], patch.Old, patch.New, 1)
	}
	return texts, nil
}

func writeOverlay(root, dir string, patches []Patch) (string, error) {
	texts, err := Apply(root, patches)
	if err != nil {
		return "", err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range texts {
		patched := filepath.Join(dir, fmt.Sprintf("patched-%d-%s", len(overlay.Replace), filepath.Base(path)))
		if err := os.WriteFile(patched, []byte(text), 0o600); err != nil {
			return "", err
		}
		overlay.Replace[path] = patched
	}
	encoded, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, encoded, 0o600)
}
