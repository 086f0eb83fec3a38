package child

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// tailBytes is enough for the lines in which a program explains its failure.
const tailBytes = 4096

// Run runs cmd to its end, or stops it when ctx ends. If cmd's output goes
// nowhere else, the error of a failed run quotes the last of it.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	var output tail
	if cmd.Stdout == nil {
		cmd.Stdout = &output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &output
	}
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, p.Stop)()
	name := filepath.Base(cmd.Path)
	switch err := p.Wait(); {
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", name, ctx.Err())
	case err != nil:
		return fmt.Errorf("%s: %w%s", name, err, strings.TrimRight("\n"+string(output.kept), " \r\n"))
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}
