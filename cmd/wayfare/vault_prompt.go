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

	"github.com/wayfare-market/wayfare/agent/vault"
)

const maxSecretBytes = 64 << 10

// askOwner lets a person at a terminal use owner-only entries, and give a missing
// login. It is for a command that ends with its task, never for a server.
func (t *terminal) askOwner(secrets *vault.Vault) {
	if _, ok := t.stdinTerminal(); !ok {
		return
	}
	owner := vault.Owner{Passphrase: t.askPassphrase}
	// A script that was started from a terminal wants login_required, not a question.
	if !t.json {
		owner.Login = t.askLogin
	}
	secrets.AskOwner(owner)
}

func (t *terminal) askLogin(origin string) (username, password string, err error) {
	username, err = t.ask("No login is saved for "+plain(origin)+". Type the username, if it has one.",
		func(int) ([]byte, error) {
			// A terminal returns one line for each read, so this buffer cannot swallow the password that is typed next.
			return bufio.NewReader(t.stdin).ReadBytes('\n')
		})
	if err == nil {
		password, err = t.askHidden("Type the password to save it in the vault, or nothing to go without.")
	}
	if err != nil {
		return "", "", fmt.Errorf("read the login: %w", err)
	}
	return strings.TrimSpace(username), password, nil
}

func (t *terminal) stdinTerminal() (int, bool) {
	file, ok := t.stdin.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

func (t *terminal) askHidden(prompt string) (string, error) {
	return t.ask(prompt+" It is not shown.", term.ReadPassword)
}

// ask puts the terminal's echo back if the person gives up.
func (t *terminal) ask(prompt string, readLine func(terminal int) ([]byte, error)) (string, error) {
	terminal, ok := t.stdinTerminal()
	if !ok {
		return "", errors.New("there is no terminal to ask on")
	}
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	t.asking.Store(true)
	defer t.asking.Store(false)
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupted)
	t.progress("%s", prompt)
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

func (t *terminal) askPassphrase(origin string) (string, error) {
	passphrase, err := t.askHidden("Type the passphrase for " + plain(origin) + ".")
	if err == nil && passphrase == "" {
		err = errors.New("nothing was typed")
	}
	if err != nil {
		return "", fmt.Errorf("read the passphrase: %w", err)
	}
	return passphrase, nil
}

func (t *terminal) choosePassphrase(origin string) (string, error) {
	passphrase, err := t.askPassphrase(origin)
	if err != nil {
		return "", err
	}
	again, err := t.askHidden("Type it again.")
	if err == nil && again != passphrase {
		err = errors.New("the two passphrases differ")
	}
	return passphrase, err
}

func (t *terminal) readSecret(fromStdin bool) (string, error) {
	var typed string
	var err error
	if fromStdin {
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(t.stdin, maxSecretBytes+1))
		typed = string(piped)
	} else if _, ok := t.stdinTerminal(); ok {
		typed, err = t.askHidden("Type the password or secret.")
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
