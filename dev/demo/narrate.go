package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
)

const indent = "   "

type narrator struct{ out io.Writer }

func (n narrator) heading(format string, args ...any) {
	_, _ = fmt.Fprintf(n.out, "\n"+format+"\n", args...)
}

func (n narrator) say(format string, args ...any) {
	_, _ = fmt.Fprintf(n.out, indent+format+"\n", args...)
}

// claim says something if it holds, and otherwise returns it as an error.
func (n narrator) claim(holds bool, format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	if !holds {
		return fmt.Errorf("this should have been true, and is not: %s", text)
	}
	n.say("✓ %s", text)
	return nil
}

// table aligns rows whose cells are separated by tabs.
func (n narrator) table(rows ...string) {
	aligned := tabwriter.NewWriter(n.out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(aligned, indent+"  "+row)
	}
	_ = aligned.Flush()
}

// An indenter indents another program's output, to set it apart from the narration.
type indenter struct {
	out     io.Writer
	midLine bool
}

func (w *indenter) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		margin := indent + "  "
		if w.midLine {
			margin = ""
		}
		w.midLine = !strings.HasSuffix(line, "\n")
		_, _ = io.WriteString(w.out, margin+line)
	}
	return len(p), nil
}

var plainWord = regexp.MustCompile(`^[\w./:=@-]+$`)

// shellLine writes a command as it could be pasted into a shell.
func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
