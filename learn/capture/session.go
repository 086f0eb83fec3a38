// Package capture records a task in a real Chromium.
//
// It changes no request, and stops one only for [Options.Admit]. The browser is not disguised.
// It keeps no body of an image, font, audio or video. A recording holds at most
// 20,000 exchanges, 16 MiB of one body or message, and 256 MiB in all; what is
// past a limit is left out whole and counted in [Result.Omitted].
//
// Chromium does not report Cookie and Set-Cookie for the calls of a shared
// worker, nor for the script of a service worker.
package capture

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"

	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/learn/trace"
)

const (
	defaultStepTimeout = 30 * time.Second
	launchTimeout      = time.Minute
)

// Options choose how a session runs. The zero value is headless, with a temporary profile.
type Options struct {
	// Visible opens a window for a person.
	Visible bool
	// Profile is a folder that keeps logins between sessions.
	Profile string
	// LoginsFrom is such a folder, whose logins the session starts with and leaves as they are.
	// A bot defence's clearance is no login, and is left out.
	LoginsFrom string
	// Proxy, if set, is the URL through which every connection goes.
	Proxy string
	// Admit, if set, is asked before each request, and stops it with an error.
	Admit func(context.Context, Request) error
	// Login gives the login that is saved for exactly this origin.
	Login func(origin string) (username, password string, err error)
	// Masking returns what hides the secrets in a text, as they stand now. A wait sees only what that leaves. A field
	// that holds a secret may be filled anew but not edited, since what an edit left of it would no longer be masked.
	Masking func() func(text string) string
	// Inputs are the task's values by name; steps refer to them as {name}. With
	// none, the recording takes what was typed, by the names of the fields.
	Inputs map[string]string
	// StepTimeout bounds each step, and the wait for the answer. It defaults to 30 seconds.
	StepTimeout time.Duration
}

// A Result is what a session recorded and measured.
type Result struct {
	Recording trace.Recording
	// Launch is the time until the browser was ready for its first step.
	Launch time.Duration
	// Task runs from the first step until the answer was on the page. The wait
	// to see that nothing else follows is not counted.
	Task time.Duration
	// Omitted counts the exchanges, bodies, messages and stored values that were past a limit.
	Omitted int
}

// A Session is one browser that is being recorded. Closed and Close are safe for
// concurrent use. The other methods are not.
type Session struct {
	options  Options
	process  browserProcess
	browser  *rod.Browser
	recorder *recorder
	close    func()
	// files holds the downloads, and the copies of uploads.
	files *scratch.Folder

	// secrets are what steps typed into secret fields.
	secrets []string
	// done are the steps so far, and unrepeatable is set once one has typed a secret that is no login.
	done         []Step
	unrepeatable bool
	refs         []refRange
	uploads      uploads
	// webURL is the latest address on the web that a tab was sent to or showed.
	webURL string

	readOnly, attended, choseToWrite, guardsFields bool

	launch time.Duration
	// firstStep is when the task began. The latest step ran from stepBegan to lastStep.
	firstStep, stepBegan, lastStep time.Time
	// movedOn is when the latest step began that carried the task further.
	movedOn time.Time
}

// A browserProcess is a browser that was launched, or one that is borrowed.
type browserProcess interface {
	NewFolder(kind string) (*scratch.Folder, error)
	Log() string
	Stop()
}

// Open starts the browser on a blank page. The caller must Close the session;
// ctx bounds only the start.
func Open(ctx context.Context, options Options) (*Session, error) {
	return open(ctx, options, chromium.Options{
		Visible: options.Visible, Profile: options.Profile, LoginsFrom: options.LoginsFrom, Proxy: options.Proxy,
	})
}

func open(ctx context.Context, options Options, browser chromium.Options) (*Session, error) {
	began := time.Now()
	process, err := chromium.Launch(browser)
	if err != nil {
		return nil, err
	}
	return record(ctx, options, process, cdp.New().Start(process), began)
}

func record(
	ctx context.Context, options Options, process browserProcess, client rod.CDPClient, began time.Time,
) (*Session, error) {
	if options.StepTimeout <= 0 {
		options.StepTimeout = defaultStepTimeout
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	s := &Session{options: options, process: process}
	s.close = sync.OnceFunc(func() {
		end()
		process.Stop()
		if s.files != nil {
			s.files.Remove()
		}
	})
	s.recorder = newRecorder(life, client, options.Visible)
	s.browser = rod.New().ControlURL("").Client(driver{s.recorder, s}).NoDefaultDevice().Context(life)

	starting, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	abandon := context.AfterFunc(starting, end)
	err := s.connect(starting)
	if !abandon() {
		err = starting.Err()
	}
	if err != nil {
		log := process.Log()
		s.Close()
		return nil, fmt.Errorf("the browser did not start: %w%s", err, strings.TrimRight("\n"+log, "\n"))
	}
	s.launch = time.Since(began)
	return s, nil
}

func (s *Session) connect(ctx context.Context) error {
	if err := s.browser.Connect(); err != nil {
		return err
	}
	if err := s.watchDownloads(); err != nil {
		return err
	}
	if err := s.recorder.holdRequests(s.options.Admit); err != nil {
		return err
	}
	if err := s.recorder.start(); err != nil {
		return err
	}
	err := s.poll(ctx, func() (bool, error) { return s.activeTarget() != "", nil })
	if err != nil || s.options.LoginsFrom == "" {
		return err
	}
	return s.dropClearances(ctx)
}

// Closed is closed once the last window has been closed or the browser has ended.
func (s *Session) Closed() <-chan struct{} { return s.recorder.closed }

// Close ends the browser and removes its temporary files. It may be called again.
func (s *Session) Close() { s.close() }

// pollInterval is short because every wait is part of the browser time that Wayfare reports.
const pollInterval = 15 * time.Millisecond

func (s *Session) poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := s.interruption(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.Closed():
			return errClosed
		case <-time.After(pollInterval):
		}
	}
}

// page is the active tab.
func (s *Session) page(ctx context.Context) (*rod.Page, error) {
	target := s.activeTarget()
	if target == "" {
		return nil, errClosed
	}
	page, err := s.browser.PageFromTarget(target)
	if err != nil {
		return nil, err
	}
	return page.Context(ctx), nil
}
