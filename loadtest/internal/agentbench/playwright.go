package agentbench

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/provision"
)

//go:embed playwright/*.json
var playwrightPackage embed.FS

// A playwright is an agent that has Playwright's MCP server. It keeps one browser, and so its sign-ins, for the whole run.
type playwright struct {
	*host
	workspace string
	sessions  map[string]bool

	// knowsTask is set on a repeat. The agent then knows what to look for, and searches a page instead of reading it.
	knowsTask bool
	last      playwrightReply
	url       string
	// seen is what the agent has been shown of the current page, newest first.
	seen []page
	// hasRead says that the agent has seen the whole page. isCurrent says that nothing has happened since.
	hasRead, isCurrent bool
	downloaded         string
	openedTab          bool
}

func startPlaywright(ctx context.Context, s setting) (agent, error) {
	source, err := fs.Sub(playwrightPackage, "playwright")
	if err != nil {
		return nil, err
	}
	installed := filepath.Join(s.dir, "package")
	node, err := provision.NodePackage(ctx, os.Stderr, "playwright", source, installed)
	if err != nil {
		return nil, err
	}
	server := exec.Command(node, filepath.Join(installed, "node_modules", "@playwright", "mcp", "cli.js"),
		"--headless", "--executable-path", s.chromium, "--user-data-dir", filepath.Join(s.dir, "profile"))
	if os.Geteuid() == 0 {
		// Chromium refuses to start its sandbox as root. Wayfare does the same.
		server.Args = append(server.Args, "--no-sandbox")
	}
	server.Dir = s.workspace
	h, err := startHost(ctx, server, s.trace)
	return &playwright{host: h, workspace: s.workspace, sessions: map[string]bool{}}, err
}

func (p *playwright) first(ctx context.Context, j job) (string, error) {
	p.knowsTask = false
	return j.eachPart(ctx, p.browse)
}

func (p *playwright) repeat(ctx context.Context, j job) (string, error) {
	p.knowsTask = true
	return j.eachPart(ctx, p.browse)
}

func (p *playwright) hasSkillFor(task) bool { return false }

// playwrightArguments has the arguments of every tool that the client uses.
type playwrightArguments struct {
	URL         string            `json:"url,omitempty"`
	Target      string            `json:"target,omitempty"`
	DoubleClick bool              `json:"doubleClick,omitempty"`
	Text        string            `json:"text,omitempty"`
	Submit      bool              `json:"submit,omitempty"`
	Fields      []playwrightField `json:"fields,omitempty"`
	Paths       []string          `json:"paths,omitempty"`
	Accept      bool              `json:"accept,omitempty"`
	Action      string            `json:"action,omitempty"`
	Index       int               `json:"index,omitempty"`
	Regex       string            `json:"regex,omitempty"`
	MaxResults  int               `json:"maxResults,omitempty"`
	Time        int               `json:"time,omitempty"`
}

type playwrightField struct {
	Target string `json:"target"`
	Name   string `json:"name"`
	Type   string `json:"type"`
	Value  string `json:"value"`
}

func (p *playwright) browse(ctx context.Context, v visit) (answer string, err error) {
	// Each visit stands alone, as it does for Wayfare: what an earlier one was shown may be out of date.
	p.leavePage(p.url)
	p.downloaded, p.openedTab, p.last = "", false, playwrightReply{}
	// Loading the same page again would cost a call, and in some products the sign-in.
	if p.url != v.url {
		if err := p.use(ctx, "browser_navigate", playwrightArguments{URL: v.url}); err != nil {
			return "", err
		}
	}
	if err := perform(ctx, p, v.steps); err != nil {
		return "", err
	}
	if p.downloaded != "" {
		content, err := os.ReadFile(filepath.Join(p.workspace, p.downloaded))
		return string(content), err
	}
	if answer, err = p.read(ctx, v); err != nil || !p.openedTab {
		return answer, err
	}
	// While two tabs are open, every reply lists them.
	p.leavePage("")
	return answer, p.use(ctx, "browser_tabs", playwrightArguments{Action: "close"})
}

// use calls a tool, and takes in what its reply says about the page.
func (p *playwright) use(ctx context.Context, tool string, arguments playwrightArguments) error {
	text, err := p.call(ctx, tool, arguments)
	if err != nil {
		return err
	}
	reply := parsePlaywrightReply(text)
	switch {
	case reply.hasChanges:
		p.url, p.seen, p.isCurrent = reply.url, slices.Insert(p.seen, 0, reply.changes), false
	case reply.touched && reply.modal == "":
		p.leavePage(reply.url)
	case reply.shown != nil:
		p.seen = slices.Insert(p.seen, 0, reply.shown)
	}
	p.last, p.downloaded = reply, cmp.Or(reply.downloaded, p.downloaded)
	return nil
}

func (p *playwright) leavePage(url string) {
	p.url, p.seen, p.hasRead, p.isCurrent = url, nil, false, false
}

// readPage reads the whole page. The server saves a snapshot after each action, and only those that are read count.
func (p *playwright) readPage(ctx context.Context) error {
	if p.last.snapshotFile == "" {
		err := p.use(ctx, "browser_snapshot", playwrightArguments{})
		p.hasRead, p.isCurrent = true, true
		return err
	}
	snapshot, err := os.ReadFile(filepath.Join(p.workspace, p.last.snapshotFile))
	p.note("read "+p.last.snapshotFile, string(snapshot))
	p.charge(cost{wireBytes: len(snapshot)})
	p.seen, p.last.snapshotFile, p.hasRead, p.isCurrent = []page{parsePlaywright(string(snapshot))}, "", true, true
	return err
}

func (p *playwright) mustReadPage() bool { return !p.knowsTask && !p.hasRead }

func (p *playwright) seenRef(c control) string {
	for _, shown := range p.seen {
		if ref := shown.find(c); ref != "" {
			return ref
		}
	}
	return ""
}

// locate returns the refs of controls. It asks the server only for those that it has not been shown.
func (p *playwright) locate(ctx context.Context, controls ...control) (refs []string, _ error) {
	missing := func() []control {
		return slices.DeleteFunc(slices.Clone(controls), func(c control) bool { return p.seenRef(c) != "" })
	}
	if len(missing()) > 0 && p.mustReadPage() {
		if err := p.readPage(ctx); err != nil {
			return nil, err
		}
	}
	if wanted := missing(); len(wanted) > 0 {
		search := playwrightArguments{Regex: searchFor(wanted...)}
		if len(wanted) == 1 && wanted[0].after+wanted[0].before == "" {
			search.MaxResults = 1
		}
		if err := p.use(ctx, "browser_find", search); err != nil {
			return nil, err
		}
	}
	if wanted := missing(); len(wanted) > 0 {
		return nil, fmt.Errorf("the page shows no %s", wanted[0])
	}
	for _, c := range controls {
		refs = append(refs, p.seenRef(c))
	}
	return refs, nil
}

func (p *playwright) useOn(ctx context.Context, on control, tool string, arguments playwrightArguments) error {
	refs, err := p.locate(ctx, on)
	if err != nil {
		return err
	}
	arguments.Target = refs[0]
	return p.use(ctx, tool, arguments)
}

func (p *playwright) read(ctx context.Context, v visit) (string, error) {
	q := v.question
	if v.writes {
		// The application is asked afterwards whether it worked, so a sign of success in the reply is enough.
		if shown := slices.Concat(p.last.changes, page{{text: p.last.title}}).answer(q); shown != "" {
			return shown, nil
		}
	}
	var err error
	switch {
	case p.isCurrent:
	case p.mustReadPage():
		err = p.readPage(ctx)
	case q.inTable:
		// Excerpts around each row would be longer than the table.
		err = p.useOn(ctx, control{role: roleGroup}, "browser_snapshot", playwrightArguments{})
	case q.after != "":
		err = p.use(ctx, "browser_find", playwrightArguments{Regex: regexp.QuoteMeta(q.after), MaxResults: 1})
	case q.all:
		err = p.use(ctx, "browser_find", playwrightArguments{Regex: q.mark.String()})
	default:
		err = p.use(ctx, "browser_find", playwrightArguments{Regex: q.mark.String(), MaxResults: 1})
	}
	if err != nil {
		return "", err
	}
	if len(p.seen) == 0 || p.seen[0].answer(q) == "" {
		return "", fmt.Errorf("the page shows nothing like %s", q.mark)
	}
	return p.seen[0].answer(q), nil
}

func (p *playwright) site() string {
	address, err := url.Parse(p.url)
	if err != nil {
		return ""
	}
	return address.Host
}

func (p *playwright) signedIn() bool { return p.sessions[p.site()] }

func (p *playwright) signIn(ctx context.Context, form loginForm) error {
	p.sessions[p.site()] = true
	password := entry{form.password, form.account.Password}
	if form.username == (control{}) {
		return p.enter(ctx, password)
	}
	return perform(ctx, p, []step{fill(entry{form.username, form.account.Username}, password), click(form.submit)})
}

func (p *playwright) click(ctx context.Context, on control) error {
	return p.useOn(ctx, on, "browser_click", playwrightArguments{})
}

func (p *playwright) doubleClick(ctx context.Context, on control) error {
	return p.useOn(ctx, on, "browser_click", playwrightArguments{DoubleClick: true})
}

func (p *playwright) enter(ctx context.Context, e entry) error {
	return p.useOn(ctx, e.into, "browser_type", playwrightArguments{Text: e.value, Submit: true})
}

func (p *playwright) fill(ctx context.Context, entries []entry) error {
	var controls []control
	for _, e := range entries {
		controls = append(controls, e.into)
	}
	refs, err := p.locate(ctx, controls...)
	if err != nil {
		return err
	}
	var form playwrightArguments
	for i, e := range entries {
		kind := playwrightRoles[e.into.role][0]
		form.Fields = append(form.Fields, playwrightField{Target: refs[i], Name: e.into.String(), Type: kind, Value: e.value})
	}
	p.isCurrent = false
	return p.use(ctx, "browser_fill_form", form)
}

func (p *playwright) upload(ctx context.Context, on control, path string) error {
	if err := p.click(ctx, on); err != nil {
		return err
	}
	return p.use(ctx, "browser_file_upload", playwrightArguments{Paths: []string{path}})
}

func (p *playwright) confirm(ctx context.Context, on control) error {
	if err := p.click(ctx, on); err != nil {
		return err
	}
	if !strings.Contains(p.last.modal, "dialog") {
		return errors.New("no dialog was shown")
	}
	p.isCurrent = false
	return p.use(ctx, "browser_handle_dialog", playwrightArguments{Accept: true})
}

func (p *playwright) followToNewTab(ctx context.Context, on control) error {
	if err := p.click(ctx, on); err != nil {
		return err
	}
	// The reply may come before the tab does. It is then the second, since the client closes each that it opens.
	newest := max(1, p.last.tabs-1)
	p.openedTab = true
	p.leavePage("")
	return p.use(ctx, "browser_tabs", playwrightArguments{Action: "select", Index: newest})
}

func (p *playwright) download(ctx context.Context, on control) error {
	err := p.click(ctx, on)
	for range patienceSeconds {
		if err != nil || p.downloaded != "" {
			return err
		}
		err = p.use(ctx, "browser_wait_for", playwrightArguments{Time: 1})
	}
	return errors.New("no file was downloaded")
}

func (p *playwright) await(ctx context.Context, words string) error {
	if len(p.seen) > 0 && p.seen[0].indexOf(words) >= 0 || strings.Contains(p.last.title, words) {
		return nil
	}
	return p.use(ctx, "browser_wait_for", playwrightArguments{Text: words, Time: patienceSeconds})
}
