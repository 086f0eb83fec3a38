package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/hosts"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/syskey"
)

// roomBytes is about what a browser needs to start.
const roomBytes = 4 << 20

// checkDisk writes a file, since a count of free blocks knows nothing of quotas.
func (g doctor) checkDisk(context.Context) finding {
	for _, dir := range []string{g.home.Dir, os.TempDir()} {
		if err := tryWriting(dir); err != nil {
			if failed, ok := errors.AsType[*os.PathError](err); ok {
				err = failed.Err
			}
			return brokenBy(fmt.Errorf("%s cannot take %d MiB more: %w", dir, roomBytes>>20, err),
				"Free some space there, or point WAYFARE_HOME or TMPDIR at a disk that has some. What is stored is whole.")
		}
	}
	return finding{State: working, Detail: "the home and the temporary folder have room"}
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, "wayfare-doctor-")
	if err != nil {
		return err
	}
	// A file system that compresses would need no room for zeros.
	_, err = io.CopyN(file, rand.Reader, roomBytes)
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}

func (g doctor) checkHosts(context.Context) finding {
	userHome, _ := os.UserHomeDir() // Without one, no host is found.
	machine := hosts.Machine{OS: runtime.GOOS, Home: userHome, Getenv: os.Getenv}
	found, _ := machine.Find() // It fails only for a name.
	// Gemini may be the model in any host, so the tools are checked also when no host is found.
	problems, _ := g.hostProblems("", "") // It fails only for a site.
	var registered []string
	for _, host := range found {
		registrations, err := machine.Registrations(host)
		if err != nil {
			problems = append(problems, err.Error()+": correct that file")
		}
		for _, r := range registrations {
			registered = append(registered, r.Host)
			for _, problem := range append(settingProblems(r), g.toolProblems(r)...) {
				problems = append(problems, fmt.Sprintf("%s, server %q: %s", r.Host, r.Name, problem))
			}
		}
	}
	switch {
	case len(problems) > 0:
		return brokenBy(errors.New(strings.Join(problems, "; ")), "Do that, then restart the host.")
	case len(registered) == 0:
		return finding{State: unused, Detail: "no agent's host starts Wayfare", Fix: "To add it to yours, run `wayfare setup`."}
	}
	return finding{State: working, Detail: "registered with " + strings.Join(slices.Compact(registered), ", ")}
}

// replyTokens is Wayfare's longest reply, at the four bytes a token by which Codex counts.
const replyTokens = 2500

func settingProblems(r hosts.Registration) (problems []string) {
	if len(r.Hidden) > 0 {
		problems = append(problems, fmt.Sprintf("Codex hides %s from it: run `wayfare setup codex`, "+
			"or if you wrote the entry, add that to its env_vars", strings.Join(r.Hidden, ", ")))
	}
	if r.OutputTokens > 0 && r.OutputTokens < replyTokens {
		problems = append(problems, fmt.Sprintf("Codex cuts its results at %d tokens, so rows are lost unseen: "+
			"set tool_output_token_limit to %d or more", r.OutputTokens, replyTokens))
	}
	return problems
}

// siteIn returns the site of a server that serves only one.
func siteIn(args []string) string {
	for i, arg := range args {
		if site, isFlag := strings.CutPrefix(arg, "--site="); isFlag {
			return site
		}
		if arg == "--site" && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

// toolProblems returns the first reason why a host would refuse an entry's tools. The rest have the same cure.
func (g doctor) toolProblems(r hosts.Registration) []string {
	// Only Cursor counts the server's name against a tool's.
	if r.Host != "cursor" {
		r.Name = ""
	}
	problems, err := g.hostProblems(r.Name, siteIn(r.Args))
	if err != nil {
		return []string{wording.Explain(err) + ": learn or install a skill of that site, or remove the entry"}
	}
	return problems[:min(len(problems), 1)]
}

// checkImports asks for no key and opens no browser's profile.
func (g doctor) checkImports(context.Context) finding {
	// The vault's own check reports why it does not open.
	entries, _ := g.vault.Entries()
	sites, _ := g.vault.Sites(nil)
	var details, fixes, nameless, withCookies []string
	for _, entry := range entries {
		if entry.SavedBy == "import" && entry.Username != nil && *entry.Username == "" {
			nameless = append(nameless, entry.Origin)
		}
	}
	for _, site := range sites {
		if site.Session == vault.SessionImported {
			withCookies = append(withCookies, site.Site)
		}
	}
	if len(nameless) > 0 {
		details = append(details, "imported with no username: "+someOf(nameless))
		fixes = append(fixes, "If one needs a name, as a login from Proton Pass does, "+
			"run `wayfare vault remove ORIGIN` and import the file again.")
	}
	if len(withCookies) > 0 {
		details = append(details, "cookies are imported for "+someOf(withCookies))
		fixes = append(fixes, "If one still asks for a login, import it again: earlier releases left out Partitioned cookies.")
	}
	if err := syskey.CheckKWallet(); err != nil {
		details = append(details, "Chrome on KDE keeps its key in KWallet, which cannot be reached: "+err.Error())
		fixes = append(fixes, "To import Chrome's cookies, turn KWallet on and work from the desktop, or use a cookies.txt.")
	}
	if len(details) == 0 {
		return finding{State: working, Detail: "nothing that was imported needs attention"}
	}
	return finding{State: working, Detail: strings.Join(details, "; "), Fix: strings.Join(fixes, " ")}
}

func someOf(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// checkOwnChrome does not connect, since Chrome would ask the person.
func (g doctor) checkOwnChrome(context.Context) finding {
	consent, err := browser.Consents{Home: g.home}.Current()
	if err != nil {
		return brokenBy(err, "Run `wayfare chrome --stop`.")
	}
	if len(consent.Sites) == 0 {
		return finding{
			State: unused, Detail: "no agent may use your own Chrome", Fix: "To allow it on a site, run `wayfare chrome SITE`.",
		}
	}
	if _, err := chromium.Endpoint(consent.DataFolder); err != nil {
		return brokenBy(err, "Do that, or run `wayfare chrome --stop`.")
	}
	return finding{State: working, Detail: fmt.Sprintf("%s; allowed sites: %d", consent.DataFolder, len(consent.Sites))}
}
