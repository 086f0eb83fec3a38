package chromium

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// startsSnap finds the snap that a script starts, as Ubuntu's chromium-browser does.
var startsSnap = regexp.MustCompile(`(?m)^\s*exec\s+\S*/snap/bin/([a-z0-9-]+)`)

// SnapFolder returns the folder in which a browser that is a snap is given its files, or "" for any other browser.
// A snap has a /tmp of its own and cannot open the hidden folders of the user's home.
func SnapFolder(bin string) (string, error) {
	name := snapName(bin)
	if name == "" {
		return "", nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%s is a snap, and needs a home folder: %w", bin, err)
	}
	folder := filepath.Join(home, "snap", name, "common", "wayfare")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", fmt.Errorf("%s is a snap, and needs a folder that it can reach: %w", bin, err)
	}
	return folder, nil
}

func snapName(bin string) string {
	const maxLinks, maxScriptBytes = 16, 64 << 10
	for range maxLinks {
		target, err := os.Readlink(bin)
		if err != nil {
			break
		}
		// A snap's command is a link to snap itself, which goes by the link's name.
		if filepath.Base(target) == "snap" {
			return filepath.Base(bin)
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(bin), target)
		}
		bin = target
	}
	if info, err := os.Stat(bin); err != nil || info.Size() > maxScriptBytes {
		return ""
	}
	script, _ := os.ReadFile(bin) // Starting it will report why it cannot be read.
	if found := startsSnap.FindSubmatch(script); found != nil {
		return string(found[1])
	}
	return ""
}

// snapLink is the file in a profile that names its stand-in in the snap's folder. The name is random, so that a
// profile which is deleted and made again does not get the old one's logins.
const snapLink = "wayfare-snap-profile"

// standIn returns the profile that a snap uses in place of one that it cannot reach. If it has none, that is the profile
// itself, which can still be copied from.
func standIn(profile, snap string) string {
	name, err := os.ReadFile(filepath.Join(profile, snapLink))
	if snap == "" || profile == "" || err != nil || !filepath.IsLocal(string(name)) {
		return profile
	}
	return filepath.Join(snap, string(name))
}

// makeStandIn is standIn for the holder of the profile's lock. A new stand-in starts with the profile's logins.
func makeStandIn(profile, snap string) (string, error) {
	if made := standIn(profile, snap); snap == "" || made != profile {
		return made, nil
	}
	name := "profile-" + rand.Text()
	err := copyLogins(profile, filepath.Join(snap, name), os.ReadFile)
	if err == nil {
		err = os.WriteFile(filepath.Join(profile, snapLink), []byte(name), 0o600)
	}
	return filepath.Join(snap, name), err
}
