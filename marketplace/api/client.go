package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/neterr"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Client calls one market as one wallet. It pays from the wallet's balance
// there when that is enough, and otherwise by transfer. A refusal is a *Problem.
type Client struct {
	URL    string
	Wallet *wallet.Wallet
	// AutoTopUp, if set, is added to a balance that runs short, which spares a network charge on each call.
	AutoTopUp usdc.Amount
	// MaxCharge is the most that a transfer may pay as its network charge. If nil, it is DefaultMaxCharge.
	MaxCharge *usdc.Amount
}

// DefaultMaxCharge allows the charge of a market whose gas price is stale, and no more than a little above it.
const DefaultMaxCharge = 2 * usdc.Cent

// AnyPrice is a limit that leaves only the wallet's caps to bound a purchase.
const AnyPrice usdc.Amount = math.MaxInt64

// Install buys a skill for at most price.
func (c Client) Install(ctx context.Context, id string, price usdc.Amount) (Source, wallet.Receipt, error) {
	return buy[Source](ctx, c, "/v1/skills/"+url.PathEscape(id)+"/install"+saysFormat, nil, price)
}

// Source fetches the current version of a skill that the wallet owns, free of charge.
func (c Client) Source(ctx context.Context, id string) (Source, error) {
	return signed[Source](ctx, c, http.MethodGet, "/v1/skills/"+url.PathEscape(id)+"/source"+saysFormat, nil)
}

// Publish submits a skill. The market verifies it afterwards.
func (c Client) Publish(ctx context.Context, request PublishRequest) (Submission, error) {
	return signed[Submission](ctx, c, http.MethodPost, "/v1/submissions", request)
}

// Submission returns the state of one of the wallet's submissions.
func (c Client) Submission(ctx context.Context, id string) (Submission, error) {
	return signed[Submission](ctx, c, http.MethodGet, "/v1/submissions/"+url.PathEscape(id), nil)
}

// Submissions returns a page of the wallet's submissions. The first page's cursor is empty.
func (c Client) Submissions(ctx context.Context, cursor string) (Submissions, error) {
	return signed[Submissions](ctx, c, http.MethodGet, "/v1/submissions?cursor="+url.QueryEscape(cursor), nil)
}

// WithdrawSubmission takes back one of the wallet's submissions, pending or listed.
func (c Client) WithdrawSubmission(ctx context.Context, id string) (Submission, error) {
	return signed[Submission](ctx, c, http.MethodDelete, "/v1/submissions/"+url.PathEscape(id), nil)
}

// Versions returns a page of a skill's history. The first page's cursor is empty.
func (c Client) Versions(ctx context.Context, id, cursor string) (Versions, error) {
	return signed[Versions](ctx, c, http.MethodGet, "/v1/skills/"+url.PathEscape(id)+"/versions?cursor="+url.QueryEscape(cursor), nil)
}

// Account returns what the market holds for the wallet.
func (c Client) Account(ctx context.Context) (Account, error) {
	return signed[Account](ctx, c, http.MethodGet, "/v1/account", nil)
}

// TopUp moves USDC from the wallet to its balance. The network charge comes out of amount.
func (c Client) TopUp(ctx context.Context, amount usdc.Amount) (wallet.Receipt, error) {
	request := wallet.Request{
		Method: http.MethodPost, URL: "/v1/top-ups", Means: wallet.TopUp, Max: &amount, MaxCharge: chargeLimit(c),
	}
	added, receipt, err := call[TopUp](ctx, c, request, TopUp{amount})
	if err == nil {
		receipt.Charge = receipt.Amount - added.Amount
	}
	return receipt, err
}

// Withdraw asks for earnings and balance to be paid out to the wallet, at the market's charges.
func (c Client) Withdraw(ctx context.Context, amount usdc.Amount) (Payout, error) {
	return signed[Payout](ctx, c, http.MethodPost, "/v1/withdrawals", Withdrawal{Amount: amount})
}

// CreateKey makes an API key that spends the wallet's funds.
func (c Client) CreateKey(ctx context.Context, request KeyRequest) (Key, error) {
	return signed[Key](ctx, c, http.MethodPost, "/v1/keys", request)
}

// Keys lists the wallet's API keys.
func (c Client) Keys(ctx context.Context) (Keys, error) {
	return signed[Keys](ctx, c, http.MethodGet, "/v1/keys", nil)
}

// RevokeKey ends an API key, and returns those that are left.
func (c Client) RevokeKey(ctx context.Context, id string) (Keys, error) {
	return signed[Keys](ctx, c, http.MethodDelete, "/v1/keys/"+url.PathEscape(id), nil)
}

func buy[T any](ctx context.Context, c Client, path string, body any, price usdc.Amount) (T, wallet.Receipt, error) {
	request := wallet.Request{Method: http.MethodPost, URL: path, Means: wallet.Balance, Max: &price, MaxCharge: chargeLimit(c)}
	answer, receipt, err := call[T](ctx, c, request, body)
	if errors.Is(err, wallet.ErrNoFunds) && c.AutoTopUp > 0 && (c.AutoTopUp >= price || price == AnyPrice) {
		// A wallet that cannot afford a whole top-up, or whose top-up is less than its charge, may still afford this call.
		if _, failure := c.TopUp(ctx, c.AutoTopUp); failure == nil {
			answer, receipt, err = call[T](ctx, c, request, body)
		} else if !errors.Is(failure, wallet.ErrNoFunds) && !errors.Is(failure, wallet.ErrOverCap) && !IsInvalid(failure) {
			return answer, receipt, failure
		}
	}
	if errors.Is(err, wallet.ErrNoFunds) {
		request.Means = wallet.Transfer
		return call[T](ctx, c, request, body)
	}
	return answer, receipt, err
}

func signed[T any](ctx context.Context, c Client, method, path string, body any) (T, error) {
	answer, _, err := call[T](ctx, c, wallet.Request{Method: method, URL: path, Means: wallet.Signature}, body)
	return answer, err
}

// call takes request.URL as a path on the market.
func call[T any](ctx context.Context, c Client, request wallet.Request, body any) (answer T, receipt wallet.Receipt, err error) {
	request.URL = strings.TrimRight(c.URL, "/") + request.URL
	if body != nil {
		request.Header = http.Header{"Content-Type": {"application/json"}}
		if request.Body, err = json.Marshal(body); err != nil {
			return answer, receipt, err
		}
	}
	response, err := c.Wallet.Do(ctx, request)
	switch {
	case err != nil:
	case response.Status >= http.StatusMultipleChoices:
		err = problemIn(response)
	default:
		if err = json.Unmarshal(response.Body, &answer); err != nil {
			err = fmt.Errorf("read the answer of %s: %w", request.URL, err)
		}
	}
	return answer, response.Receipt, err
}

// problemIn reads the market's refusals and the gate's alike.
func problemIn(response wallet.Response) *Problem {
	var body struct{ Code, Detail, Error, Message string }
	_ = json.Unmarshal(response.Body, &body)
	title := http.StatusText(response.Status)
	return &Problem{
		Title: title, Status: response.Status, Code: cmp.Or(body.Code, body.Error),
		Detail: cmp.Or(body.Detail, body.Message, fmt.Sprintf("the market answered %d %s", response.Status, title)),
	}
}

const (
	browseTimeout  = 30 * time.Second
	maxBrowseBytes = 4 << 20
)

// browse sends a GET to a route that needs neither a payment nor a signature.
func browse[T any](ctx context.Context, c Client, path string) (T, error) {
	return browseUpTo[T](ctx, c, path, maxBrowseBytes)
}

func browseUpTo[T any](ctx context.Context, c Client, path string, maxBytes int64) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, browseTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.URL, "/")+path, nil)
	if err != nil {
		return answer, err
	}
	client := &http.Client{}
	if c.Wallet != nil {
		client.Transport = c.Wallet.Transport()
	}
	response, err := client.Do(request)
	if err != nil {
		return answer, neterr.Plain(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBytes))
	if err == nil && response.StatusCode != http.StatusOK {
		return answer, problemIn(wallet.Response{Status: response.StatusCode, Body: body})
	}
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	if err != nil {
		return answer, fmt.Errorf("read the answer of %s: %w", request.URL, err)
	}
	return answer, nil
}
