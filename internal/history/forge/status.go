package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/httpclient"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

func (t *transport) refusal(response *http.Response, body []byte, limited bool) error {
	code := response.StatusCode
	message := fmt.Sprintf("the server answered %d %s", code, http.StatusText(code))
	if said := t.said(response, body); said != "" && !strings.Contains(message, said) {
		message += fmt.Sprintf(" (%s)", said)
	}
	denied := isDenial(code)
	switch {
	case limited || code >= http.StatusInternalServerError:
		message += "; try again later"
	case denied && t.token.Password == "":
		// A private project and a mistyped name get the same answer.
		message += "; check the project's URL and, if it is private, " + t.tokenAdvice()
	case code == http.StatusUnauthorized:
		message += "; the token from " + t.token.from + " is not valid: " + t.project.tokenAdvice()
	case denied:
		message += "; check the project's URL, and that the token from " + t.token.from + " may read it"
	}
	if limited {
		code = http.StatusTooManyRequests // so that GitHub's 403 is tried again
	}
	return httpclient.Failure{Status: code, Err: errors.New(message)}
}

// isDenial reports whether a status may be for want of a token that can read the project.
func isDenial(code int) bool {
	return code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusNotFound
}

// said returns the server's own explanation, fit to be printed.
func (t *transport) said(response *http.Response, body []byte) string {
	var reply struct {
		Message     string `json:"message"`
		Description string `json:"error_description"`
	}
	if json.Unmarshal(body, &reply) != nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		reply.Message = string(body)
	}
	said := cmp.Or(reply.Message, reply.Description)
	if _, secret, ok := strings.Cut(t.token.header(t.project.Kind), " "); ok {
		said = strings.NewReplacer(secret, "***", t.token.Password, "***").Replace(said)
	}
	return text.OneLine(said, 200)
}

// IsServerError reports whether the server kept failing to answer a request.
func IsServerError(err error) bool { return httpclient.Status(err) >= http.StatusInternalServerError }

// IsLost reports whether asking again for a change would never help.
func IsLost(err error) bool {
	code := httpclient.Status(err)
	return code == http.StatusNotFound || code == http.StatusGone || errors.Is(err, errTooLarge)
}

// isMalformed reports whether an answer was not the JSON that was asked for.
func isMalformed(err error) bool {
	_, syntax := errors.AsType[*json.SyntaxError](err)
	_, shape := errors.AsType[*json.UnmarshalTypeError](err)
	return syntax || shape
}

// plain takes the request's URL out of an error, and explains a malformed answer.
func plain(err error) error {
	if shape, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && shape.Field != "" {
		return fmt.Errorf("the server's answer has a field in a form that this version cannot read (%w); try a newer ragrev-lsp", err)
	} else if isMalformed(err) {
		return fmt.Errorf("the server's answer is not what its API describes (%w); check that no login page or proxy is in the way", err)
	}
	return httpclient.WithoutURL(err)
}

// Pages asks for each page of a list, from the first. Get returns the number of
// the next, or 0. An empty page need not be the last: GitLab leaves out what
// the user may not see after it has cut the pages.
func Pages(get func(page int) (next int, err error)) error {
	for page := 1; ; {
		next, err := get(page)
		if err != nil || next == 0 {
			return err
		}
		if next <= page {
			return fmt.Errorf("the server gave page %d as the one after page %d", next, page)
		}
		page = next
	}
}
