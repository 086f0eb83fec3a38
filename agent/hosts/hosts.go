// Package hosts registers Wayfare with the programs that people run agents in.
//
// It changes only text that it wrote itself. Every edit is read back before it
// is saved, and is dropped if any other setting would differ.
package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// serverName is the key of Wayfare's entry, and the name of its skill.
const serverName = "wayfare"

// A Machine is where hosts keep their settings.
type Machine struct {
	// OS is a value of runtime.GOOS.
	OS     string
	Home   string
	Getenv func(string) string
}

// A Host is a program that can start an MCP server.
type Host struct {
	Name string
	// marks are paths that the host creates. If any exists, the host has run on this machine.
	marks    []string
	settings string
	format   string
	// skills is empty if the host reads none from a folder.
	skills string
}

// Names lists the hosts that are known.
func Names() (names []string) {
	for _, h := range (Machine{Getenv: func(string) string { return "" }}).hosts() {
		names = append(names, h.Name)
	}
	return names
}

// Find returns the named hosts or, with no names, those that have run on the machine.
func (m Machine) Find(names ...string) ([]Host, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("%q is not a host: choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	return slices.DeleteFunc(m.hosts(), func(h Host) bool {
		if len(names) > 0 {
			return !slices.Contains(names, h.Name)
		}
		return !slices.ContainsFunc(h.marks, exists)
	}), nil
}

func (m Machine) hosts() []Host {
	home := func(parts ...string) string { return filepath.Join(m.Home, filepath.Join(parts...)) }
	claude := cmp.Or(m.folder("CLAUDE_CONFIG_DIR"), home(".claude"))
	claudeSettings := filepath.Join(cmp.Or(m.folder("CLAUDE_CONFIG_DIR"), m.Home), ".claude.json")
	codex := cmp.Or(m.folder("CODEX_HOME"), home(".codex"))
	desktop, code := m.claudeDesktop(), filepath.Join(m.applications(), "Code", "User")
	return []Host{
		{"claude-code", []string{claude, claudeSettings}, claudeSettings, typedFormat, filepath.Join(claude, "skills")},
		{"claude-desktop", []string{desktop}, filepath.Join(desktop, "claude_desktop_config.json"), desktopFormat, ""},
		{"codex", []string{codex}, filepath.Join(codex, "config.toml"), codexFormat, home(".agents", "skills")},
		{"cursor", []string{home(".cursor")}, home(".cursor", "mcp.json"), typedFormat, home(".cursor", "skills")},
		{"vscode", []string{code}, filepath.Join(code, "mcp.json"), vscodeFormat, home(".copilot", "skills")},
	}
}

// folder makes a variable's path absolute, since undoing may happen in another folder.
func (m Machine) folder(variable string) string {
	path := m.Getenv(variable)
	if absolute, err := filepath.Abs(path); path != "" && err == nil {
		return absolute
	}
	return path
}

// applications is where desktop programs keep their settings.
func (m Machine) applications() string {
	switch m.OS {
	case "windows":
		return cmp.Or(m.folder("APPDATA"), filepath.Join(m.Home, "AppData", "Roaming"))
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	default:
		return cmp.Or(m.folder("XDG_CONFIG_HOME"), filepath.Join(m.Home, ".config"))
	}
}

// claudeDesktop prefers the folder that Windows gives the packaged program in place of APPDATA.
func (m Machine) claudeDesktop() string {
	local := cmp.Or(m.folder("LOCALAPPDATA"), filepath.Join(m.Home, "AppData", "Local"))
	packaged := filepath.Join(local, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude")
	if m.OS == "windows" && exists(packaged) {
		return packaged
	}
	return filepath.Join(m.applications(), "Claude")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
