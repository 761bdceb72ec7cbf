package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/httpclient"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
)

const (
	// tokenVariable holds HOST=TOKEN. The host is part of it because a store may remember several addresses.
	tokenVariable = "RAGREV_EXPORT_TOKEN"
	maxDownload   = 16 << 30
)

// secretParameter matches the names under which addresses carry credentials.
var secretParameter = lazy.Regexp(`(?i)token|sig|key|secret|pass|pwd|auth|cred|jwt|session|code|^x-(amz|goog)-`)

// A mirror is a sink that can follow an address from run to run.
type mirror interface {
	// Retain removes the source's other records, and returns how many.
	Retain(keys map[string]bool) (int, error)
	// Remember has a run that names no source read this one.
	Remember() error
}

// A remote export is mirrored: what it no longer holds is removed, so that what
// a team's job forgets, everyone does.
type remote struct {
	address *url.URL
	// name is the address, without its credentials if it is secret.
	name   string
	secret bool
	client httpclient.Client
}

func parseRemote(name string) *remote {
	address, err := url.Parse(name)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || !strings.HasSuffix(address.Path, Extension) {
		return nil
	}
	public := *address
	public.User, public.Fragment = nil, ""
	query, err := url.ParseQuery(address.RawQuery)
	for parameter, values := range query {
		if secretParameter().MatchString(parameter) || values[0] == "" {
			public.RawQuery = ""
		}
	}
	if err != nil {
		public.RawQuery = ""
	}
	client := httpclient.Client{Home: address, Stall: 30 * time.Second, CheckRedirect: refuseDowngrade}
	client.Unreachable = "cannot get it: %w; check the address, the network and HTTPS_PROXY"
	host, token, _ := strings.Cut(os.Getenv(tokenVariable), "=")
	if token != "" && strings.EqualFold(host, address.Host) {
		client.Authorization = "Bearer " + token
	}
	return &remote{address, public.String(), address.User != nil || public.RawQuery != address.RawQuery, client}
}

func (r *remote) Name() string { return r.name }

func (r *remote) Read(ctx context.Context, sink source.Sink) error {
	temp, err := os.CreateTemp("", "ragrev-lsp-*"+Extension)
	if err != nil {
		return err
	}
	// Where an open file can be removed, not even kill -9 leaves it behind.
	if os.Remove(temp.Name()) != nil {
		defer func() { _ = os.Remove(temp.Name()) }()
	}
	defer temp.Close()

	at := lastCursor(sink)
	etag, changed, err := r.download(ctx, temp, at.ETag, sink)
	if err != nil {
		return err
	}
	var keys map[string]bool
	if changed {
		if keys, at, err = load(ctx, temp, r.name, true, sink); err != nil {
			return err
		}
		at.ETag = etag
	}
	if m, ok := sink.(mirror); ok {
		if err := r.follow(m, keys, sink); err != nil {
			return err
		}
	}
	return at.save(sink)
}

func (r *remote) follow(m mirror, keys map[string]bool, reporter progress.Reporter) error {
	if keys != nil {
		if removed, err := m.Retain(keys); err != nil {
			return err
		} else if removed > 0 {
			reporter.Notef("Removed the threads and additions that %s no longer holds (%d).", r.name, removed)
		}
	}
	if r.secret {
		reporter.Notef("The address holds credentials, so it is not remembered; to have it remembered, put a token in %s instead.", tokenVariable)
		return nil
	}
	return m.Remember()
}

// download writes the export to out, unless it still has the given ETag.
func (r *remote) download(ctx context.Context, out *os.File, etag string, reporter progress.Reporter) (newETag string, changed bool, err error) {
	req := httpclient.Request{URL: r.address.String(), Header: http.Header{}}
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	err = r.client.Do(ctx, req, func(resp *http.Response) error {
		newETag, changed = resp.Header.Get("ETag"), resp.StatusCode != http.StatusNotModified || etag == ""
		if !changed {
			return nil
		}
		return r.receive(resp, out, reporter)
	})
	return newETag, changed, err
}

func (r *remote) receive(resp *http.Response, out *os.File, reporter progress.Reporter) error {
	if code := resp.StatusCode; code != http.StatusOK {
		return httpclient.Failure{Status: code, Err: fmt.Errorf(
			"the server answered %d %s; check the address and, if it is private, set %s to %s=TOKEN", code, http.StatusText(code), tokenVariable, r.address.Host)}
	}
	if resp.ContentLength > maxDownload {
		return errTooLarge
	}
	if err := out.Truncate(0); err != nil { // an earlier attempt may have left a part
		return err
	}
	task := reporter.Start("Downloading "+r.name, resp.ContentLength, progress.Bytes)
	defer task.Done()
	n, err := io.Copy(io.MultiWriter(io.NewOffsetWriter(out, 0), meter{task}), io.LimitReader(resp.Body, maxDownload+1))
	if err != nil {
		return fmt.Errorf("the download broke off: %w; try again", err)
	}
	if n > maxDownload {
		return errTooLarge
	}
	return nil
}

// A meter reports the bytes written to it as a task's progress.
type meter struct{ progress.Task }

func (m meter) Write(p []byte) (int, error) {
	m.Add(int64(len(p)))
	return len(p), nil
}

var errTooLarge = errors.New("the file is over the limit of 16 GiB")

// refuseDowngrade keeps to https, since nothing else vouches for an export's content.
func refuseDowngrade(req *http.Request, via []*http.Request) error {
	if via[0].URL.Scheme == "https" && req.URL.Scheme != "https" {
		return errors.New("it redirects from https to plain http")
	}
	return nil
}
