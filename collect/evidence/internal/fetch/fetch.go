// Package fetch makes the bounded, credential-free requests that every collector shares.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-retryablehttp"

	"mcpadmit/collect/internal/web"
)

const (
	defaultLimit = 8 << 20
	// longestRetryWait keeps a rate limit from holding up the other collectors.
	longestRetryWait = 2 * time.Second
)

// UserAgent tells a host who is asking.
const UserAgent = "mcpadmit (read-only evidence collector)"

// Client waits at most Timeout for each reply.
type Client struct {
	HTTP    *http.Client
	Timeout time.Duration
}

// Request is a GET, unless it names a method. Its reply may have Limit bytes, by default 8 MiB.
type Request struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte
	Limit  int64
}

// Accept is the header of a request that needs no other.
func Accept(mediaTypes string) http.Header { return http.Header{"Accept": {mediaTypes}} }

// Reply is a whole reply with status 200.
type Reply struct {
	// URL is where the redirects ended.
	URL    *url.URL
	Header http.Header
	Body   []byte
}

// MediaType is a Content-Type without its parameters.
func MediaType(header http.Header) string {
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return mediaType
}

// StatusError is a reply with another status than 200.
type StatusError struct {
	URL    string
	Status int
	Header http.Header
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", Shown(e.URL), e.Status, http.StatusText(e.Status))
}

// Status is the HTTP status behind an error, or 0.
func Status(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Status
	}
	return 0
}

// ErrMalformed marks a reply with status 200 that is not the document that was asked for.
var ErrMalformed = errors.New("did not send the expected document")

// Malformed is ErrMalformed for one address.
func Malformed(address, reason string) error {
	return fmt.Errorf("%s %w (%s)", Shown(address), ErrMalformed, reason)
}

// Absent reports whether the host answered, and has no such document to give.
func Absent(err error) bool {
	status := Status(err)
	return errors.Is(err, ErrMalformed) ||
		status >= 400 && status < 500 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout
}

// Shown is a URL without the parts that can hold a credential.
func Shown(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "an address that cannot be parsed"
	}
	return web.WithoutCredentials(*parsed).String()
}

// Join puts path segments, which it escapes, under a base URL.
func Join(base string, segments ...string) string {
	joined := strings.TrimRight(base, "/")
	for _, segment := range segments {
		joined += "/" + url.PathEscape(segment)
	}
	return joined
}

// Open sends a request and hands the reply, whatever its status, to read.
func (c Client) Open(ctx context.Context, request Request, read func(*http.Response) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var body any // An empty []byte would give a GET a body, which some hosts refuse.
	if len(request.Body) > 0 {
		body = request.Body
	}
	outgoing, err := retryablehttp.NewRequestWithContext(ctx, request.Method, request.URL, body)
	if err != nil {
		return fmt.Errorf("cannot request %s", Shown(request.URL))
	}
	// The client would turn a user name and password into an Authorization header.
	outgoing.URL.User = nil
	maps.Copy(outgoing.Header, request.Header)
	outgoing.Header.Set("User-Agent", UserAgent)
	// With no logger it prints nothing.
	retrying := retryablehttp.Client{
		HTTPClient: c.HTTP, RetryMax: 1, CheckRetry: brieflyLimited,
		Backoff: retryablehttp.DefaultBackoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	response, err := retrying.Do(outgoing)
	if err == nil {
		defer response.Body.Close()
		err = read(response)
	}
	err = web.WithoutURL(err)
	switch {
	case err == nil || Status(err) != 0:
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer in time", Shown(request.URL))
	default:
		return fmt.Errorf("%s: %w", Shown(request.URL), err)
	}
}

// brieflyLimited reports a 429 that asks for a short wait, the only reply that is tried again.
func brieflyLimited(_ context.Context, response *http.Response, _ error) (bool, error) {
	if response == nil || response.StatusCode != http.StatusTooManyRequests {
		return false, nil
	}
	seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return err == nil && time.Duration(seconds)*time.Second <= longestRetryWait, nil
}

// Do reads a whole reply.
func (c Client) Do(ctx context.Context, request Request) (reply Reply, err error) {
	err = c.Open(ctx, request, func(response *http.Response) (err error) {
		if response.StatusCode != http.StatusOK {
			// A short body is drained so that the connection can serve again.
			_, _ = io.CopyN(io.Discard, response.Body, max(0, min(response.ContentLength, 4<<10)))
			return &StatusError{URL: request.URL, Status: response.StatusCode, Header: response.Header}
		}
		reply = Reply{URL: response.Request.URL, Header: response.Header}
		limit := cmp.Or(request.Limit, defaultLimit)
		if response.ContentLength > limit {
			return fmt.Errorf("%w (over %d bytes)", web.ErrTooLarge, limit)
		}
		reply.Body, err = web.ReadBody(response.Body, limit)
		return err
	})
	return reply, err
}

// JSON reads a reply that must be a JSON object.
func JSON[T any](ctx context.Context, client Client, request Request) (T, error) {
	if request.Header == nil {
		request.Header = Accept("application/json")
	}
	reply, err := client.Do(ctx, request)
	if err != nil {
		var none T
		return none, err
	}
	return Decode[T](request.URL, reply.Body)
}

// Decode reads an outside JSON object, ignoring unknown fields.
func Decode[T any](address string, document []byte) (T, error) {
	var value T
	if jsontext.Value(document).Kind() != '{' {
		return value, Malformed(address, "it is not a JSON object")
	}
	if err := json.Unmarshal(document, &value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return value, Malformed(address, err.Error())
	}
	return value, nil
}

// Time is an RFC 3339 time of an outside document. One that cannot be read is zero, which the
// collectors report as unknown.
type Time struct{ time.Time }

// UnmarshalJSON reads the time.
func (t *Time) UnmarshalJSON(value []byte) error {
	if parsed, err := time.Parse(time.RFC3339, strings.Trim(string(value), `"`)); err == nil {
		t.Time = parsed.UTC()
	}
	return nil
}
