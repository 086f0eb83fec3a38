package gate

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// An Answer is a whole HTTP response. The answer to a paid request is stored, and sent again when its payment is.
type Answer struct {
	Status int         `json:"status"`
	Header http.Header `json:"header"`
	Body   []byte      `json:"body"`
}

var errAnswerTooLarge = &RefusalError{http.StatusBadGateway, TooLarge,
	fmt.Sprintf("The answer is larger than %d bytes.", MaxAnswerBytes)}

// JSONAnswer is the successful answer with a body of JSON, which it does not copy.
// It returns a *RefusalError for a body of more than MaxAnswerBytes.
func JSONAnswer(body []byte) (Answer, error) {
	if len(body) > MaxAnswerBytes {
		return Answer{}, errAnswerTooLarge
	}
	return Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: body}, nil
}

// UncollectedAnswer is the answer to store for a payment that the seller credits because its buyer never came back.
func UncollectedAnswer() Answer {
	const message = "Nobody collected this purchase, so its price went to the wallet's balance."
	return (&RefusalError{http.StatusGone, PaymentClosed, message}).Answer()
}

// Succeeded reports whether a handler behind Charge has earned its payment with this answer.
func (a Answer) Succeeded() bool { return a.Status < http.StatusBadRequest }

// MarkCredited tells the buyer that amount is in its balance with the seller, and was not spent on this answer.
func (a Answer) MarkCredited(amount usdc.Amount) {
	a.Header.Set(wire.CreditedHeader, strconv.FormatInt(int64(amount), 10))
}

// ServeHTTP sends the answer.
func (a Answer) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	maps.Copy(w.Header(), a.Header.Clone())
	allowBrowsers(w.Header())
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body)
}

// allowBrowsers lets pages on any origin read terms and receipts, unless the seller has a CORS policy of its own.
// It also keeps caches from serving one caller what another paid for.
func allowBrowsers(header http.Header) {
	if header.Get("Access-Control-Allow-Origin") == "" {
		header.Set("Access-Control-Allow-Origin", "*")
	}
	header.Add("Access-Control-Expose-Headers", wire.TermsHeader+", "+wire.ReceiptHeader+", "+wire.CreditedHeader+", Retry-After")
	header.Set("Cache-Control", "no-store")
}
