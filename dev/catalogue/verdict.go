package catalogue

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/dev/apps"
)

// A Verdict says how a script fared.
type Verdict string

// Only Wrong means that Wayfare claimed what is not so.
const (
	Right Verdict = "right"
	// Wrong is a success with another answer than the data's, or a write whose status is not what the product stored.
	Wrong Verdict = "wrong"
	// Refused means that Wayfare or the market said that it could not learn, list, sell or run the skill.
	Refused Verdict = "refused"
	// Unfinished means that nothing is known: a lesson did not reach its answer, or a call was cut short.
	Unfinished Verdict = "unfinished"
)

// A verdictError is any verdict but Right, with its reason.
type verdictError struct {
	Verdict Verdict
	Reason  string
}

func (f *verdictError) Error() string { return f.Reason }

func fail(verdict Verdict, format string, args ...any) error {
	return &verdictError{verdict, fmt.Sprintf(format, args...)}
}

// VerdictOf is Right for nil, and Unfinished for an error that is no verdictError.
func VerdictOf(err error) Verdict {
	if err == nil {
		return Right
	}
	if failure, ok := errors.AsType[*verdictError](err); ok {
		return failure.Verdict
	}
	return Unfinished
}

// Judge has a case done on an installation, and holds what do says of it against the installation's own data. A write
// is judged by what the product stored, whatever the answer.
func (s Script) Judge(ctx context.Context, in *apps.Installation, c Case, do func() (answer string, _ error)) error {
	if s.Writes() {
		return s.judgeWrite(ctx, c, in.LookUp, do)
	}
	answer, err := do()
	if err != nil {
		return err
	}
	if err := c.CheckAnswer(answer); err != nil {
		return fail(Wrong, "%v: %.300s", err, answer)
	}
	return nil
}

func (s Script) judgeWrite(
	ctx context.Context, c Case, lookUp func(context.Context, string) (string, error), do func() (string, error),
) error {
	timesBefore, timesAfter := 0, max(1, s.StoredTimes)
	if s.Undoes != "" {
		timesBefore, timesAfter = timesAfter, timesBefore
	}
	stored, err := lookUp(ctx, c.Stored)
	if err == nil {
		err = c.CheckStored(stored, timesBefore)
	}
	if err != nil {
		return fmt.Errorf("before the write: %w", err)
	}
	_, outcome := do()
	if stored, err = lookUp(ctx, c.Stored); err != nil {
		return fmt.Errorf("read the write back: %w", err)
	}
	if VerdictOf(outcome) == Refused && c.CheckStored(stored, timesBefore) != nil {
		return fail(Wrong, "it wrote, and said that it had not: %v", outcome)
	}
	if err := c.CheckStored(stored, timesAfter); outcome == nil && err != nil {
		return fail(Wrong, "it succeeded, but %v", err)
	}
	return outcome
}
