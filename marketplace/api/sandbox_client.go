package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// FindSandbox returns the addresses of the sandbox whose market is at marketURL.
func FindSandbox(ctx context.Context, marketURL string) (sandbox Sandbox, err error) {
	err = askSandbox(ctx, http.MethodGet, marketURL+"/sandbox", nil, &sandbox)
	return sandbox, err
}

// UseFaucet has a sandbox send test USDC to an address.
func UseFaucet(ctx context.Context, marketURL, address string) (given TopUp, err error) {
	err = askSandbox(ctx, http.MethodPost, marketURL+"/sandbox/faucet", &FaucetRequest{Address: address}, &given)
	return given, err
}

func askSandbox(ctx context.Context, method, url string, faucet *FaucetRequest, answer any) error {
	var body bytes.Buffer
	if faucet != nil {
		if err := json.NewEncoder(&body).Encode(faucet); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &body)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("reach the sandbox: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s: is it a sandbox?", request.URL, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
