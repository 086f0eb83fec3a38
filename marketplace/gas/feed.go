package gas

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/wayfare-market/wayfare/internal/neterr"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

const (
	feedTimeout  = 10 * time.Second
	maxFeedBytes = 1 << 20
	// maxJump is the factor by which a feed may move the price within jumpWindow.
	maxJump    = 2
	jumpWindow = 24 * time.Hour
)

// A Feed is a JSON document that holds the price of a coin in dollars, as a number or as text.
type Feed struct {
	// url may hold an API key, so no error repeats it.
	url     string
	pointer jsontext.Pointer
}

// NewFeed returns the feed whose price is at an RFC 6901 pointer, such as /solana/usd. It makes no request.
func NewFeed(address, pointer string) (*Feed, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the gas feed's URL must be an http or https URL")
	}
	if !jsontext.Pointer(pointer).IsValid() {
		return nil, fmt.Errorf("the gas feed's pointer must be a JSON pointer such as /solana/usd, not %.80q", pointer)
	}
	return &Feed{address, jsontext.Pointer(pointer)}, nil
}

// Follow reads feed once, and puts its price in force unless that has jumped too far. A feed that keeps failing lets
// the last price go stale.
func (t *Tariff) Follow(ctx context.Context, feed *Feed) error {
	coin, err := feed.read(ctx)
	if err != nil {
		return fmt.Errorf("read the gas feed: %w", err)
	}
	rules, err := t.Policy.Current(ctx)
	if err != nil {
		return err
	}
	network := t.Network.ID()
	// The reading is compared with yesterday's price, or the operator's since. If it were compared with the reading
	// before, a feed could walk the price down to nothing in small steps.
	var anchor usdc.Amount
	if err := t.Prices.DB.QueryRow(ctx, `
		SELECT coalesce(
			(SELECT coin_price FROM gas_prices WHERE network = $1 AND (source <> 'feed' OR set_at <= $2) ORDER BY id DESC LIMIT 1),
			(SELECT coin_price FROM gas_prices WHERE network = $1 ORDER BY id LIMIT 1), 0)`,
		network, t.Prices.Now().Add(-jumpWindow)).Scan(&anchor); err != nil {
		return fmt.Errorf("read yesterday's gas price: %w", err)
	}
	// Any rise up to the ceiling is believed: refusing it would lose money until the price went stale.
	lowest, highest := max(anchor/maxJump, 1), min(max(anchor*maxJump, ceiling(rules.Gas, network)), policy.MaxCoinPrice)
	if coin < lowest || coin > highest {
		return fmt.Errorf("the gas feed gives %s, and only %s to %s is believed: if it is right, set that price by hand",
			coin, lowest, highest)
	}
	return t.Prices.add(ctx, t.Prices.DB, network, coin, nil, FromFeed)
}

func (f *Feed) read(ctx context.Context) (usdc.Amount, error) {
	ctx, cancel := context.WithTimeout(ctx, feedTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.url, nil)
	if err != nil {
		return 0, errors.New("its URL is malformed")
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, neterr.Plain(failure.Err)
	}
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("it answered %d", response.StatusCode)
	}
	text, err := valueAt(io.LimitReader(response.Body, maxFeedBytes), f.pointer)
	if err != nil {
		return 0, err
	}
	dollars, err := strconv.ParseFloat(text, 64)
	if err != nil || !plainNumber.MatchString(text) {
		return 0, fmt.Errorf("%.40q is no price", text)
	}
	return usdc.Parse(strconv.FormatFloat(dollars, 'f', usdc.Decimals, 64))
}

// plainNumber leaves out what ParseFloat reads and no price is, such as "Inf" or "-1".
var plainNumber = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

// valueAt returns the text of the number or string that pointer names.
func valueAt(document io.Reader, pointer jsontext.Pointer) (string, error) {
	decoder := jsontext.NewDecoder(document)
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return "", fmt.Errorf("it has no number at %q", pointer)
		}
		if err != nil {
			return "", fmt.Errorf("it is not JSON of at most %d bytes: %w", maxFeedBytes, err)
		}
		// A member's name has the same pointer as its value.
		parent, tokensRead := decoder.StackIndex(decoder.StackDepth())
		isName := parent == '{' && tokensRead%2 == 1
		if kind := token.Kind(); (kind == '0' || kind == '"') && !isName && decoder.StackPointer() == pointer {
			return token.String(), nil
		}
	}
}
