package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/internal/problem"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	facilitatorPath = "/sandbox/facilitator"
	faucetAmount    = 10 * usdc.Dollar
	maxBodyBytes    = 64 << 10
)

func sandboxRoutes(urls api.Sandbox, c *sandboxchain.Chain) map[string]http.Handler {
	return map[string]http.Handler{
		"GET " + shopPath: http.HandlerFunc(serveShop),
		"GET /sandbox":    http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { reply(w, urls) }),
		"POST /sandbox/faucet": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request api.FaucetRequest
			var owner chain.Address
			if read(w, r, &request) != nil || owner.UnmarshalText([]byte(request.Address)) != nil {
				refuse(w, http.StatusBadRequest, "invalid", `The body must be {"address": ADDRESS}, with a Solana address.`)
				return
			}
			if err := c.Fund(r.Context(), owner, int64(faucetAmount)); err != nil {
				refuse(w, http.StatusUnprocessableEntity, "not_funded", err.Error())
				return
			}
			reply(w, api.TopUp{Amount: faucetAmount})
		}),
	}
}

// FacilitatorHandler serves a facilitator over x402's HTTP interface, for sellers other than the market.
func FacilitatorHandler(f x402.FacilitatorClient) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /supported", func(w http.ResponseWriter, r *http.Request) {
		supported, err := f.GetSupported(r.Context())
		if err != nil {
			refuse(w, http.StatusBadGateway, "unavailable", err.Error())
			return
		}
		reply(w, supported)
	})
	mux.Handle("POST /verify", facilitate(func(ctx context.Context, payload, terms []byte) (*x402.VerifyResponse, error) {
		verdict, err := f.Verify(ctx, payload, terms)
		if refused, ok := errors.AsType[*x402.VerifyError](err); ok {
			return &x402.VerifyResponse{
				InvalidReason: refused.InvalidReason, InvalidMessage: refused.InvalidMessage, Payer: refused.Payer,
			}, nil
		}
		return verdict, err
	}))
	mux.Handle("POST /settle", facilitate(func(ctx context.Context, payload, terms []byte) (*x402.SettleResponse, error) {
		settlement, err := f.Settle(ctx, payload, terms)
		if failed, ok := errors.AsType[*x402.SettleError](err); ok {
			return &x402.SettleResponse{
				ErrorReason: failed.ErrorReason, ErrorMessage: failed.ErrorMessage, Payer: failed.Payer,
				Transaction: failed.Transaction, Network: failed.Network,
			}, nil
		}
		return settlement, err
	}))
	return mux
}

func facilitate[T any](call func(ctx context.Context, payload, terms []byte) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Payload json.RawMessage `json:"paymentPayload"`
			Terms   json.RawMessage `json:"paymentRequirements"`
		}
		var answer T
		err := read(w, r, &request)
		if err == nil {
			answer, err = call(r.Context(), request.Payload, request.Terms)
		}
		if err != nil {
			refuse(w, http.StatusBadRequest, "invalid", err.Error())
			return
		}
		reply(w, answer)
	}
}

func read(w http.ResponseWriter, r *http.Request, value any) error {
	return json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(value)
}

func refuse(w http.ResponseWriter, status int, code, detail string) {
	problem.New(status, code, detail).ServeHTTP(w, nil)
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}
