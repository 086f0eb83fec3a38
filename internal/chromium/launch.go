package chromium

import (
	"bufio"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/wayfare-market/wayfare/internal/scratch"
)

// exitGrace is how long the browser gets to save its profile before it is killed.
const exitGrace = 5 * time.Second

// scratchKind is short because the browser binds a Unix socket below its folder.
const scratchKind = "wfb"

// Options choose how the browser runs.
type Options struct {
	// Visible opens a window. Otherwise the browser is headless.
	Visible bool
	// Profile is a folder that keeps logins between runs. When empty, a temporary one is used.
	Profile string
	// LoginsFrom is a profile whose logins a temporary one starts with. It need not exist.
	LoginsFrom string
	// Proxy, if set, is the URL through which every connection goes, also to this machine. It may hold a login.
	Proxy string
}

// A Process is a running browser and its DevTools connection, as rod's cdp.WebSocketable.
type Process struct {
	cmd     *exec.Cmd
	exited  chan struct{}
	scratch *scratch.Folder
	// snap is the folder that the browser can reach, if it is a snap.
	snap     string
	messages *bufio.Reader
	commands *os.File
	sending  sync.Mutex
	// undo is run in reverse by Stop.
	undo []func()
	stop sync.Once
}

// Launch starts the browser that Find finds, on a blank page. DevTools runs over
// pipes: no other user can connect, and the browser quits when its parent dies.
func Launch(options Options) (_ *Process, err error) {
	bin, err := Find()
	if err != nil {
		return nil, err
	}
	if options.Visible && runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, errors.New("there is no display for a visible window: neither DISPLAY nor WAYLAND_DISPLAY is set")
	}
	p := &Process{exited: make(chan struct{})}
	defer func() {
		if err != nil {
			p.Stop()
		}
	}()
	if p.snap, err = SnapFolder(bin); err != nil {
		return nil, err
	}
	if p.scratch, err = p.NewFolder(scratchKind); err != nil {
		return nil, fmt.Errorf("make the browser's temporary folder: %w", err)
	}
	p.undo = append(p.undo, p.scratch.Remove)

	switch _, absent := os.Stat(options.LoginsFrom); {
	case options.Profile == "" && absent != nil:
		p.cmd = exec.Command(bin, "--user-data-dir="+p.scratch.Path("profile"), "--password-store=basic", "--use-mock-keychain")
	case options.Profile == "":
		if err := copyLogins(standIn(options.LoginsFrom, p.snap), p.scratch.Path("profile"), os.ReadFile); err != nil {
			return nil, err
		}
		p.cmd = exec.Command(bin, "--user-data-dir="+p.scratch.Path("profile"))
	default:
		profile, err := p.takeProfile(options.Profile)
		if err != nil {
			return nil, err
		}
		// A cache from an earlier run would hide requests from the recording.
		p.cmd = exec.Command(bin, "--user-data-dir="+profile, "--disk-cache-dir="+p.scratch.Path("cache"))
	}
	if options.Profile == "" && !options.Visible {
		if err := downloadPDFs(p.scratch.Path("profile")); err != nil {
			return nil, err
		}
	}
	p.cmd.Args = append(p.cmd.Args, flags(options.Visible, os.Geteuid() == 0)...)
	proxy, err := url.Parse(options.Proxy)
	if err != nil {
		return nil, errors.New("the browser's proxy is not a URL")
	}
	if options.Proxy != "" {
		p.cmd.Args = append(p.cmd.Args, "--proxy-server="+proxy.Scheme+"://"+proxy.Host, "--proxy-bypass-list=<-loopback>",
			"--webrtc-ip-handling-policy=disable_non_proxied_udp")
	}
	p.cmd.Env = append(os.Environ(), "TMPDIR="+socketDir(p.scratch.Dir), "BREAKPAD_DUMP_LOCATION="+p.scratch.Path("crashes"))
	if err := p.start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", bin, err)
	}
	if proxy.User != nil {
		if err := p.signInToProxy(proxy.User); err != nil {
			return nil, fmt.Errorf("sign the browser in to its proxy: %w%s", err, strings.TrimRight("\n"+p.Log(), "\n"))
		}
	}
	return p, nil
}

// socketDir is where the browser may bind its Unix socket. It adds 45 bytes to
// the path, and aborts if that makes more than 107.
func socketDir(preferred string) string {
	if len(preferred) > 107-45 {
		return "/tmp"
	}
	return preferred
}

func flags(visible, root bool) []string {
	args := []string{
		"--remote-debugging-pipe", "--window-size=1400,1000",
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		// The browser calls nobody but the site.
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-domain-reliability", "--disable-extensions", "--disable-component-extensions-with-background-pages",
	}
	disabled := []string{
		// A prerendered page would make its requests before DevTools is attached to it.
		"Prerender2",
		"Translate", "OptimizationHints", "MediaRouter", "AutofillServerCommunication", "NetworkTimeServiceQuerying",
	}
	if !visible {
		// The address bar's menus are web pages, and loading them takes more than half of a launch's CPU time.
		disabled = append(disabled, "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup")
		args = append(args, "--headless", "--disable-gpu", "--mute-audio")
	}
	if root {
		// Chromium refuses to start its sandbox as root.
		args = append(args, "--no-sandbox")
	}
	return append(args, "--disable-features="+strings.Join(disabled, ","))
}

// NewFolder makes a temporary folder that the browser can reach.
func (p *Process) NewFolder(kind string) (*scratch.Folder, error) { return scratch.NewIn(p.snap, kind) }

// takeProfile reserves a profile for this browser, and returns the folder to start it with.
func (p *Process) takeProfile(dir string) (string, error) {
	if err := p.lockProfile(dir); err != nil {
		return "", err
	}
	dir, err := makeStandIn(dir, p.snap)
	if err != nil {
		return "", err
	}
	p.undo = append(p.undo, func() { _ = os.RemoveAll(filepath.Join(dir, spareFolder)) })
	return dir, keepSpareCookies(dir)
}

func (p *Process) lockProfile(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("make the browser's profile: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "wayfare.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("lock the browser's profile: %w", err)
	}
	if !locked {
		return fmt.Errorf("another browser is using the profile %s: close its window first", dir)
	}
	p.undo = append(p.undo, func() { _ = lock.Close() })
	return nil
}

func (p *Process) start() error {
	browserReads, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = browserReads.Close() }()
	p.undo = append(p.undo, func() { _ = commands.Close() })
	messages, browserWrites, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = browserWrites.Close() }()
	p.undo = append(p.undo, func() { _ = messages.Close() })
	p.commands, p.messages = commands, bufio.NewReaderSize(messages, 1<<16)

	log, err := os.Create(p.scratch.Path("log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	p.cmd.Stderr = log
	if err := passPipes(p.cmd, browserReads, browserWrites); err != nil {
		return err
	}
	p.cmd.Args = append(p.cmd.Args, "about:blank")
	if err := p.cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = p.cmd.Wait() // Log has the reason for an early exit.
		close(p.exited)
	}()
	p.undo = append(p.undo, p.quit)
	dismiss, err := watch(p.cmd.Process, p.scratch.Dir)
	if err != nil {
		return err
	}
	// The watcher goes last, in case this process is killed while it cleans up.
	p.undo = append([]func(){dismiss}, p.undo...)
	return nil
}

func (p *Process) quit() {
	_ = p.commands.Close() // The browser takes this as the order to quit.
	select {
	case <-p.exited:
	case <-time.After(exitGrace):
	}
	killTree(p.cmd.Process)
	<-p.exited
}

// Send writes one DevTools message.
func (p *Process) Send(message []byte) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	_, err := p.commands.Write(append(message, 0))
	return err
}

// Read returns the next DevTools message.
func (p *Process) Read() ([]byte, error) {
	message, err := p.messages.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

// Log returns the last lines that the browser printed, until Stop is called.
func (p *Process) Log() string {
	output, _ := os.ReadFile(p.scratch.Path("log"))
	return lastLines(output)
}

// Stop ends the browser and removes its temporary files. It may be called again.
func (p *Process) Stop() {
	p.stop.Do(func() {
		for i := len(p.undo) - 1; i >= 0; i-- {
			p.undo[i]()
		}
	})
}
