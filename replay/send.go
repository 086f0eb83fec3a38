package replay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/neterr"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	maxRedirects = 10
	readAttempts = 3
	// A proxy answers 499 or 408 when it has given up on a request. The site may still handle that request.
	statusClientClosed = 499
	firstBackoff       = 100 * time.Millisecond
	// If a site asks for a longer wait than this, the run ends and reports it.
	maxRetryAfter = 5 * time.Second
)

// exchange sends a request and follows its redirects within the site.
func (x *run) exchange(ctx context.Context, prepared preparedStep, request Request) (*extract.Doc, error) {
	step, writes := prepared.Step, prepared.writes
	x.stepWrote = false
	for hop := range maxRedirects + 1 {
		doc, err := x.deliver(ctx, prepared, request, writes)
		if err != nil {
			return nil, err
		}
		if x.latest.answer = doc; !isRedirect(doc) {
			if hop > 0 && !prepared.opens && isLoginPage(doc) {
				return nil, fail(CodeLoginRequired, "%s redirects to a login page", label(step))
			}
			if x.stepWrote && doc.Status == http.StatusOK && hop == 0 && !prepared.opens && isReturnedForm(x, step, doc) {
				takeBackWrite(x)
				return doc, fail(CodeRejected, "%s sent the form back with an error", label(step))
			}
			if x.stepWrote && doc.Status/100 == 2 {
				return doc, checkAccepted(doc, step, hop > 0)
			}
			return doc, nil
		}
		if writes && becomesGet(doc.Status, request.Method) {
			writes, x.dropRisk = false, max(x.dropRisk, dropRiskOf(doc))
		}
		if request, err = redirected(doc, step, request); err == nil {
			err = x.checkNotShunned(step, request.URL)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, fail(CodeRedirect, "%s redirects more than %d times", label(step), maxRedirects)
}

// mayHaveWritten is false only if the write never left, or the site has said that it did not handle it.
func mayHaveWritten(request Request, doc *extract.Doc, err error) bool {
	if unpaid, ok := errors.AsType[*failure](err); ok && unpaid.code == CodePaymentRequired {
		return unpaid.doneBefore
	}
	if err != nil {
		return !errors.Is(err, ErrNotSent)
	}
	refused := doc.Status/100 == 4 && doc.Status != http.StatusRequestTimeout && doc.Status != statusClientClosed
	redirectedUnhandled := onlyCorrectsAddress(doc) && !becomesGet(doc.Status, request.Method)
	return !refused && !redirectedUnhandled
}

func (x *run) deliver(ctx context.Context, prepared preparedStep, request Request, writes bool) (*extract.Doc, error) {
	step := prepared.Step
	if writes {
		doc, err := x.sendPaying(ctx, step, request, false)
		if mayHaveWritten(request, doc, err) {
			x.noteWrite(step)
		}
		return doc, networkFailure(ctx, step, err)
	}
	// The page that a POST redirects to may be fetched again. The target of a GET that writes may not:
	// the redirect may only have moved the write to its proper address.
	isPageAfterPost := request.Method == http.MethodGet && step.Method != http.MethodGet
	repeatable := prepared.repeatable && !prepared.writes || isPageAfterPost
	retries := pause.Retries(firstBackoff, maxRetryAfter)
	for attempt := 1; ; attempt++ {
		doc, err := x.sendPaying(ctx, step, request, repeatable)
		wait, again := retryDelay(doc, err, retries.Next())
		if !again || !repeatable || attempt == readAttempts {
			return doc, networkFailure(ctx, step, err)
		}
		if err := pause.For(ctx, wait); err != nil {
			return nil, networkFailure(ctx, step, err)
		}
	}
}

// noteWrite lists a step's write once, however often it was redirected.
func (x *run) noteWrite(step skill.Step) {
	if !x.stepWrote {
		x.result.Effects = append(x.result.Effects, label(step))
	}
	x.wrote, x.stepWrote = true, true
}

// retryDelay says whether a read is worth sending again, and after how long: wait, unless the site names a time.
func retryDelay(doc *extract.Doc, err error, wait time.Duration) (time.Duration, bool) {
	if err != nil {
		broken, _ := errors.AsType[*net.OpError](err)
		return wait, (broken != nil && broken.Op != "dial") || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	}
	if doc.Status != http.StatusTooManyRequests && (doc.Status < http.StatusBadGateway || doc.Status > http.StatusGatewayTimeout) {
		return 0, false
	}
	if named, asked := pause.RetryAfter(doc.Header, time.Now()); asked {
		wait = named
	} else if doc.Status == http.StatusTooManyRequests {
		return 0, false
	}
	return wait, wait <= maxRetryAfter && !IsChallenge(doc)
}

func networkFailure(ctx context.Context, step skill.Step, err error) error {
	_, isFailure := errors.AsType[*failure](err)
	switch {
	case err == nil || isFailure:
		return err
	case errors.Is(ctx.Err(), context.Canceled):
		return fail(CodeCancelled, "the run was cancelled")
	case ctx.Err() != nil:
		return fail(CodeTimeout, "%s did not answer in time", label(step))
	default:
		return fail(CodeUnreachable, "%s: %v", label(step), neterr.Plain(err))
	}
}

// forbidResend stops net/http from sending a request again when a reused
// connection breaks, as it does for safe methods and for idempotency keys.
func forbidResend(req *http.Request) {
	switch req.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		// net/http resends only a request whose body it can rewind, so hide that ability.
		req.Body, req.GetBody = io.NopCloser(req.Body), nil
	}
	// net/http recognises these headers only in their canonical spelling, so send them in lower case.
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := req.Header[name]; ok {
			req.Header[strings.ToLower(name)] = values
			delete(req.Header, name)
		}
	}
}

// send makes one round trip. It uses the transport directly, whose errors do not quote the URL.
func (x *run) send(ctx context.Context, request Request, repeatable bool) (*extract.Doc, error) {
	if err := ctx.Err(); err != nil {
		return nil, unsentError{err}
	}
	var connecting connectionTrace
	req, err := http.NewRequestWithContext(connecting.watch(ctx), request.Method, request.URL, strings.NewReader(request.Body))
	if err != nil {
		return nil, unsentError{fail(CodeInvalidSkill, "a step does not make a valid URL")}
	}
	x.uploads.attach(req, request.Body)
	for _, header := range request.Headers {
		req.Header.Add(header.Name, header.Value)
	}
	if !repeatable {
		forbidResend(req)
	}
	req.Header.Set("User-Agent", cmp.Or(x.UserAgent, DefaultUserAgent))
	addCookies(req, x.session.cookies(req.URL))

	started := time.Now()
	x.result.Timing.Requests++
	defer func() {
		x.result.Timing.SiteMS = milliseconds(time.Duration(x.result.Timing.SiteMS*float64(time.Millisecond)) + time.Since(started))
	}()
	response, err := x.receiver.roundTrip(req, &connecting)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	x.result.HTTPStatus = response.StatusCode
	x.session.setCookies(req.URL, cookies.SetBy(response.Header))
	limit := cmp.Or(x.MaxResponseBytes, 16<<20)
	if x.saver.takes(response) {
		return x.saver.receive(req.URL, response, limit)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(body)) > limit {
		return nil, fail(CodeTooLarge, "the response is larger than %d bytes", limit)
	}
	doc := extract.NewDoc(req.URL, response.StatusCode, response.Header, body)
	doc.FoldsPage = true
	return doc, nil
}
