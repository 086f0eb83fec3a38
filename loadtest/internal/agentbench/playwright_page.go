package agentbench

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// playwrightLine is a line such as `- heading "Login" [level=1] [ref=e3]: text`, without its dash.
	playwrightLine = regexp.MustCompile(`^([a-z]+)(?: ("(?:[^"\\]|\\.)*"))?((?: \[[^\]]*\])*)(?:: ?(.*))?$`)
	playwrightRef  = regexp.MustCompile(`\[ref=(\w+)\]`)

	playwrightRoles = map[role][]string{
		roleLink: {"link"}, roleButton: {"button"}, roleField: {"textbox", "searchbox"}, roleDropdown: {"combobox"},
		roleMenu: {"menu"}, roleGroup: {"table"},
	}
)

// parsePlaywright reads a snapshot, the excerpts of browser_find, or the lines that a diff keeps or adds.
func parsePlaywright(snapshot string) (p page) {
	type ancestor struct {
		indent int
		ref    string
	}
	var ancestors []ancestor
	for line := range strings.Lines(snapshot) {
		before, item, _ := strings.Cut(strings.TrimRight(line, "\n"), "- ")
		parts := playwrightLine.FindStringSubmatch(withoutYAMLQuotes(item))
		if parts == nil || strings.TrimSpace(before) != "" {
			continue
		}
		ancestors = slices.DeleteFunc(ancestors, func(a ancestor) bool { return a.indent >= len(before) })
		e := element{role: playwrightRole(parts[1]), text: unquoted(parts[2])}
		if e.role != roleField { // What follows a field is its value, which the client typed itself.
			e.text = cmp.Or(e.text, unquoted(parts[4]))
		}
		if ref := playwrightRef.FindStringSubmatch(parts[3]); ref != nil {
			e.ref = ref[1]
		} else if parts[1] == "text" && len(ancestors) > 0 {
			e.ref = ancestors[len(ancestors)-1].ref
		}
		ancestors = append(ancestors, ancestor{len(before), e.ref})
		p = append(p, e)
	}
	return p
}

func playwrightRole(name string) role {
	for r, names := range playwrightRoles {
		if slices.Contains(names, name) {
			return r
		}
	}
	return roleOther
}

// withoutYAMLQuotes undoes the single quotes around an element whose name has a colon or a hash.
func withoutYAMLQuotes(item string) string {
	end := strings.LastIndex(item, "]'")
	if !strings.HasPrefix(item, "'") || end < 0 {
		return item
	}
	return strings.ReplaceAll(item[1:end+1], "''", "'") + item[end+2:]
}

func unquoted(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

// A playwrightReply is the sections of a tool's reply that a client acts on.
type playwrightReply struct {
	url, title string
	// touched says that the page may have changed. snapshotFile then has all of it, and changes what differs, if little does.
	touched      bool
	snapshotFile string
	changes      page
	hasChanges   bool
	// shown is a snapshot, or excerpts of one, in the reply itself.
	shown      page
	downloaded string
	tabs       int
	modal      string
}

var (
	playwrightURL      = regexp.MustCompile(`(?m)^- Page URL: (.*)$`)
	playwrightTitle    = regexp.MustCompile(`(?m)^- Page Title: (.*)$`)
	playwrightFile     = regexp.MustCompile(`(?m)^- \[Snapshot\]\((.*)\)$`)
	playwrightDownload = regexp.MustCompile(`(?m)^- Downloaded file .* to "(.*)"$`)
	playwrightTab      = regexp.MustCompile(`(?m)^- \d+: `)
	// A diff's lines start with "- " if they are gone, and otherwise with "+ " or two spaces.
	playwrightKept = regexp.MustCompile(`(?m)^[+ ] (.*)$`)
)

func parsePlaywrightReply(reply string) (r playwrightReply) {
	for section := range strings.SplitSeq("\n"+reply, "\n### ") {
		heading, body, _ := strings.Cut(section, "\n")
		switch {
		case heading == "Page":
			r.url, r.title = submatch(playwrightURL, body), submatch(playwrightTitle, body)
		case heading == "Events":
			r.downloaded = submatch(playwrightDownload, body)
		case heading == "Open tabs":
			r.tabs = len(playwrightTab.FindAllString(body, -1))
		case heading == "Modal state":
			r.modal = body
		case heading == "Result":
			r.shown = parsePlaywright(body)
		case strings.HasPrefix(heading, "Snapshot changes"):
			var kept strings.Builder
			for _, line := range playwrightKept.FindAllStringSubmatch(body, -1) {
				kept.WriteString(line[1] + "\n")
			}
			r.changes, r.hasChanges = parsePlaywright(kept.String()), true
		case strings.HasPrefix(heading, "Snapshot"):
			if r.snapshotFile = submatch(playwrightFile, body); r.snapshotFile != "" {
				r.touched = true
			} else {
				r.shown = parsePlaywright(body)
			}
		}
	}
	return r
}

func submatch(pattern *regexp.Regexp, text string) string {
	if found := pattern.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// searchFor returns the narrowest pattern for browser_find that shows these controls.
func searchFor(controls ...control) string {
	var patterns []string
	for _, c := range controls {
		kinds := "(" + strings.Join(playwrightRoles[c.role], "|") + ")"
		switch {
		case c.role == "":
			patterns = append(patterns, `(: |")`+regexp.QuoteMeta(c.name))
		case c.has != "":
			patterns = append(patterns, kinds+` ".*`+regexp.QuoteMeta(c.has))
		case c.name == "":
			patterns = append(patterns, "- '?"+kinds+" ")
		default:
			patterns = append(patterns, kinds+` "`+regexp.QuoteMeta(c.name))
		}
		if beside := c.after + c.before; beside != "" {
			patterns = append(patterns, regexp.QuoteMeta(beside))
		}
	}
	return strings.Join(patterns, "|")
}
