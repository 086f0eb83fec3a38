package catalogue

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/internal/child"
)

const commandTimeout = 5 * time.Minute

// A User runs one of the shipped programs, with settings of their own.
type User struct {
	program  string
	settings []string
	// Wallet is the address of a customer's wallet.
	Wallet string
}

// Command returns a program with these settings alone. The caller's own may name a real wallet or market.
func Command(program string, settings []string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasPrefix(name, "WAYFARE") && name != "WAYFARE_CACHE"
	})
	cmd.Env = append(cmd.Env, settings...)
	return cmd
}

// Ask runs a command with --json and with stdin as its input, and returns what it printed. If the command says that it
// failed, the error's verdict is Refused, and the report is still filled in.
func Ask[Report any](ctx context.Context, u User, stdin string, args ...string) (report Report, _ error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var output bytes.Buffer
	cmd := Command(u.program, u.settings, append(args, "--json")...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(stdin), &output
	exit := child.Run(ctx, cmd)
	if err := json.Unmarshal(output.Bytes(), &report); err != nil || ctx.Err() != nil {
		return report, fmt.Errorf("%s gave no report: %w", args[0], cmp.Or(exit, err, ctx.Err()))
	}
	if exit == nil {
		return report, nil
	}
	var said struct{ Error, Reason string }
	_ = json.Unmarshal(output.Bytes(), &said) // A report of another shape leaves the exit as the reason.
	return report, fail(Refused, "%s: %s", args[0], cmp.Or(said.Error, said.Reason, exit.Error()))
}

// Do runs a command whose report is of no interest.
func (u User) Do(ctx context.Context, stdin string, args ...string) error {
	_, err := Ask[json.RawMessage](ctx, u, stdin, args...)
	return err
}

// SaveLogin puts an installation's first account in the user's vault.
func (u User) SaveLogin(ctx context.Context, in *apps.Installation) error {
	return u.Do(ctx, in.Data.Password, "vault", "set", in.PublicURL, "--username", in.Data.Username, "--password-stdin")
}

// Flags gives a flag once for each NAME=VALUE.
func Flags(flag string, values map[string]string) (args []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		args = append(args, flag, name+"="+values[name])
	}
	return args
}
