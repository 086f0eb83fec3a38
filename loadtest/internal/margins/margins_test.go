package margins

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestFlowsPayForThemselvesAndEachControlFailsTheRun(t *testing.T) {
	for broken, losing := range map[string]string{"": "", wrongPrice: "search, costly-priority", wrongBound: "failed-payments"} {
		t.Run("break="+broken, func(t *testing.T) {
			t.Parallel()
			args := []string{"-conditions", "priority", "-flows", "search,costly-priority,failed-payments", "-break", broken}
			result, err := Run(t.Context(), args, t.Output())
			require.Equal(t, 3, result.Flows, err)
			if losing == "" {
				require.NoError(t, err)
				require.Zero(t, result.Losing)
				return
			}
			require.ErrorContains(t, err, "these flows lose money: "+losing)
			require.Positive(t, result.Losing)
		})
	}
}

func TestARunFailsIfAFlowSentNothingOrTheMarketsRecordDiffersFromTheChain(t *testing.T) {
	for want, tried := range map[string]trial{
		"sent no transaction": {outcomes: []outcome{{flow: "search"}}},
		"cost of 9 lamports": {
			outcomes: []outcome{{lamports: 10}}, recorded: costs.Margins{{Network: solana.Devnet.ID, NativeUnits: 9}},
		},
		"recorded revenue": {recorded: costs.Margins{{Revenue: 1}}},
		"a finding":        {findings: []string{"a finding"}},
	} {
		require.ErrorContains(t, report{tried}.failure(), want)
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	for want, args := range map[string][]string{
		"price or bound":    {"-break", "ledger"},
		"-flows takes":      {"-flows", "search,theft"},
		"-conditions takes": {"-conditions", "7"},
		"only flags":        {"200"},
	} {
		_, err := Run(t.Context(), args, io.Discard)
		require.ErrorContains(t, err, want)
	}
}
