package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/httpclient"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
)

const (
	// maxPage is the size limit of one answer.
	maxPage = 32 << 20
	// attempts is how often one request is tried, whatever went wrong.
	attempts = 6
	// maxWait covers GitHub's hourly quota. Without a token it is too small to be worth the wait.
	maxWait, maxAnonymousWait = 65 * time.Minute, 5 * time.Minute
)

var errTooLarge = errors.New("the server's answer is larger than the limit of 32 MiB")

// A NoTokenError stopped a run that had no token, and that one may let go on:
// the quota for visitors is used up, or the project is not shown to them.
type NoTokenError struct {
	// Site is that of the project, such as "https://github.com".
	Site string
	Err  error
}

func (e *NoTokenError) Error() string { return e.Err.Error() }
func (e *NoTokenError) Unwrap() error { return e.Err }

type canShrinkKey struct{}

// attemptsBeforeShrinking tells a page that is too heavy from a passing fault.
const attemptsBeforeShrinking = 2

// CanShrink marks the request for a page whose caller can ask for a smaller one, so that it is soon given up.
func CanShrink(ctx context.Context) context.Context {
	return context.WithValue(ctx, canShrinkKey{}, true)
}

// IsTooHeavy reports whether a smaller page may succeed. GitHub ends a request
// that takes it over ten seconds with a server error.
func IsTooHeavy(err error) bool {
	timeouts := []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout}
	return slices.Contains(timeouts, httpclient.Status(err)) || errors.Is(err, errTooLarge)
}

// A transport makes the requests of one run, and waits out rate limits. It
// reads each answer whole, so that the forges' own clients above it see either
// all of a good one or an error, and have nothing to try again.
type transport struct {
	project Project
	token   token
	api     *url.URL
	opts    Options
	report  progress.Reporter

	mu sync.Mutex
	// pause is what the next request must wait for; all others wait behind it.
	pause time.Time
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if err := t.await(ctx); err != nil {
		return nil, err
	}
	attempt, asked := 1, time.Duration(0) // asked is how long the server wants no request
	client := httpclient.Client{Home: t.api, Authorization: t.token.header(t.project.Kind), Attempts: attempts, Stall: t.opts.Stall}
	var timeouts []error
	client.Wait = func(ctx context.Context, pause time.Duration) error {
		if ctx.Value(canShrinkKey{}) != nil && len(timeouts) == attemptsBeforeShrinking {
			return timeouts[0]
		}
		if pause > asked {
			_ = t.opts.Sleep(ctx, pause) // it fails when ctx ends, as the next attempt then does
		}
		attempt, asked = attempt+1, 0
		return t.await(ctx)
	}
	call := httpclient.Request{Method: request.Method, URL: request.URL.String(), Header: request.Header, Body: request.Body}
	var whole *http.Response
	err := client.Do(ctx, call, func(response *http.Response) error {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxPage+1))
		if err != nil {
			return err
		}
		if len(body) > maxPage {
			return errTooLarge
		}
		var limited bool
		asked, limited = rateLimit(response, body, attempt)
		t.delay(asked)
		if response.StatusCode >= http.StatusBadRequest {
			err = t.refusal(response, body, limited)
			if IsTooHeavy(err) {
				timeouts = append(timeouts, err)
			}
			return err
		}
		whole, response.Body = response, io.NopCloser(bytes.NewReader(body))
		return nil
	})
	if isDenial(httpclient.Status(err)) && t.token.Password == "" {
		err = &NoTokenError{t.project.Site, err}
	}
	return whole, err
}

func (t *transport) delay(wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if until := time.Now().Add(wait); until.After(t.pause) {
		t.pause = until
	}
}

func (t *transport) await(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	wait, at := time.Until(t.pause), t.pause.Format(time.TimeOnly)
	switch {
	case wait <= 0:
		return nil
	case wait > maxAnonymousWait && t.token.Password == "":
		err := fmt.Errorf("the rate limit for requests without a token is used up until %s; run `ragrev-lsp learn` then to go on from here, or %s",
			at, t.tokenAdvice())
		return &NoTokenError{t.project.Site, err}
	case wait > maxWait:
		return fmt.Errorf("the server takes no more requests until %s; run `ragrev-lsp learn` again then", t.pause.Format(time.DateTime))
	case wait > 5*time.Second:
		t.report.Notef("Waiting until %s for the server's rate limit. If you stop now, the next `learn` goes on from here.", at)
	}
	t.pause = time.Time{}
	return t.opts.Sleep(ctx, wait)
}

// rateLimit returns how long the server wants no request, and whether it
// refused this one for that reason.
func rateLimit(response *http.Response, body []byte, attempt int) (wait time.Duration, limited bool) {
	header := response.Header
	wait = httpclient.RetryAfter(header)
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} { // GitHub's, GitLab's
		if reset, err := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64); err == nil && header.Get(prefix+"Remaining") == "0" {
			wait = max(wait, httpclient.Until(time.Unix(reset, 0), header)+time.Second, time.Second)
		}
	}
	limited = response.StatusCode == http.StatusTooManyRequests ||
		response.StatusCode == http.StatusForbidden && (wait > 0 || bytes.Contains(bytes.ToLower(body), []byte("rate limit")))
	if limited && wait == 0 && attempt < attempts {
		wait = time.Minute << (attempt - 1) // GitHub asks for a minute at least, and longer each time
	}
	return wait, limited
}
