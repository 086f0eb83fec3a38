package ledgerbench

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
)

func TestAShortRunGivesBothRatios(t *testing.T) {
	var out strings.Builder
	result, err := Run(t.Context(), []string{"-rounds=1", "-turn=20ms"}, &out)
	require.NoError(t, err)
	require.Positive(t, result.OverRowLocking)
	require.Positive(t, result.OverBareInsert)
	require.Contains(t, out.String(), "with a statement per entry")

	_, err = Run(t.Context(), []string{"-clients=0"}, io.Discard)
	require.ErrorContains(t, err, "-clients")
}

func TestAnAcknowledgedWriteThatIsMissingFailsTheRun(t *testing.T) {
	ctx, db := t.Context(), testdb.New(t)
	d, err := setUp(ctx, db)
	require.NoError(t, err)
	require.NoError(t, settings{clients: 2, rounds: 1, turn: time.Millisecond}.measure(ctx, d.all()))
	require.NoError(t, d.check(ctx, db))
	for _, one := range d.all() {
		one.paid++
		require.ErrorContains(t, d.check(ctx, db), "acknowledged", one.name)
		one.paid--
	}
}
