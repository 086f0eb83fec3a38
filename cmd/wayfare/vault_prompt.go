package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/wayfare-market/wayfare/agent"
)

const maxSecretBytes = 64 << 10

// askOwner lets a person at a terminal use owner-only entries, and give a missing
// login. It is for a command that ends with its task, never for a server.
func (a *app) askOwner(ag *agent.Agent) {
	if _, ok := a.stdinTerminal(); !ok {
		return
	}
	owner := agent.Owner{Passphrase: a.askPassphrase}
	// A script that was started from a terminal wants login_required, not a question.
	if !a.json {
		owner.Login = a.askLogin
	}
	ag.AskOwner(owner)
}

func (a *app) askLogin(origin string) (username, password string, err error) {
	username, err = a.ask("No login is saved for "+plain(origin)+". Type the username, if it has one.", func(int) ([]byte, error) {
		// A terminal gives one line to a read, so the buffer takes nothing of the password.
		return bufio.NewReader(a.stdin).ReadBytes('\n')
	})
	if err == nil {
		password, err = a.askHidden("Type the password to save it in the vault, or nothing to go without.")
	}
	if err != nil {
		return "", "", fmt.Errorf("read the login: %w", err)
	}
	return strings.TrimSpace(username), password, nil
}

func (a *app) stdinTerminal() (int, bool) {
	file, ok := a.stdin.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

func (a *app) askHidden(prompt string) (string, error) {
	return a.ask(prompt+" It is not shown.", term.ReadPassword)
}

// ask puts the terminal's echo back if the person gives up.
func (a *app) ask(prompt string, readLine func(terminal int) ([]byte, error)) (string, error) {
	terminal, ok := a.stdinTerminal()
	if !ok {
		return "", errors.New("there is no terminal to ask on")
	}
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	a.asking.Store(true)
	defer a.asking.Store(false)
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupted)
	a.progress("%s", prompt)
	var typed []byte
	read := make(chan error, 1)
	go func() {
		var err error
		typed, err = readLine(terminal)
		read <- err
	}()
	select {
	case err := <-read:
		return string(typed), err
	case <-interrupted:
		return "", errors.Join(errors.New("interrupted"), term.Restore(terminal, before))
	}
}

func (a *app) askPassphrase(origin string) (string, error) {
	passphrase, err := a.askHidden("Type the passphrase for " + plain(origin) + ".")
	if err == nil && passphrase == "" {
		err = errors.New("nothing was typed")
	}
	if err != nil {
		return "", fmt.Errorf("read the passphrase: %w", err)
	}
	return passphrase, nil
}

func (a *app) choosePassphrase(origin string) (string, error) {
	passphrase, err := a.askPassphrase(origin)
	if err != nil {
		return "", err
	}
	again, err := a.askHidden("Type it again.")
	if err == nil && again != passphrase {
		err = errors.New("the two passphrases differ")
	}
	return passphrase, err
}

func (a *app) readSecret(fromStdin bool) (string, error) {
	var typed string
	var err error
	if fromStdin {
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(a.stdin, maxSecretBytes+1))
		typed = string(piped)
	} else if _, ok := a.stdinTerminal(); ok {
		typed, err = a.askHidden("Type the password or secret.")
	} else {
		return "", errors.New("there is no terminal to ask on: pass --password-stdin")
	}
	if err != nil {
		return "", fmt.Errorf("read the password: %w", err)
	}
	secret := strings.TrimRight(strings.TrimPrefix(typed, "\ufeff"), "\r\n")
	if secret == "" || len(typed) > maxSecretBytes {
		return "", fmt.Errorf("the password must have 1 to %d bytes", maxSecretBytes)
	}
	return secret, nil
}
