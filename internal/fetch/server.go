package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

const (
	defaultTimeout = 30 * time.Second
	maxTries       = 6 // in a row that bring nothing new
	maxRedirects   = 10
	connections    = 4
)

var errPlainHTTP = errors.New("anyone on the way can change what comes by http://; use https://, or give the publisher's key")

// IsURL tells a URL from a path.
func IsURL(source string) bool { return strings.Contains(source, "://") }

// Options say how to talk to a server.
type Options struct {
	// Client is [http.DefaultClient] if nil, which follows the proxy variables.
	Client *http.Client
	// Timeout is how long the server may stay silent. The first pause before
	// another try is a hundredth of it.
	Timeout time.Duration
	// Signed allows plain HTTP to any host, and not to loopback alone.
	Signed bool
}

type server struct {
	Options
	base *url.URL
}

// Server returns the [Host] whose files lie below a URL.
func Server(address string, options Options) (Host, error) {
	base, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	s := &server{options, base}
	if err := s.check(base); err != nil {
		return nil, fmt.Errorf("%s: %w", base.Redacted(), err)
	}
	client := *cmp.Or(options.Client, http.DefaultClient)
	callersCheck := client.CheckRedirect
	client.CheckRedirect = func(request *http.Request, via []*http.Request) error {
		err := s.check(request.URL)
		if len(via) >= maxRedirects {
			err = errors.New("too many redirects")
		}
		if err != nil {
			return backoff.Permanent(fmt.Errorf("redirected to %s: %w", request.URL.Redacted(), err))
		}
		if callersCheck != nil {
			return callersCheck(request, via)
		}
		return nil
	}
	s.Client, s.Timeout = &client, cmp.Or(options.Timeout, defaultTimeout)
	return s, nil
}

func (s *server) check(address *url.URL) error {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name is no loopback address
	switch {
	case address.Scheme != "http" && address.Scheme != "https" || address.Host == "":
		return errors.New("name a folder, or a URL that starts with https://")
	case address.Scheme == "http" && !s.Signed && !ip.IsLoopback() && address.Hostname() != "localhost":
		return errPlainHTTP
	}
	return nil
}

func (s *server) address(name string) *url.URL {
	// JoinPath takes its argument as escaped already.
	return s.base.JoinPath((&url.URL{Path: name}).EscapedPath())
}

func (s *server) Locate(name string) string { return s.address(name).Redacted() }

func (s *server) Read(ctx context.Context, name string, limit int64) (data []byte, err error) {
	err = s.retry(ctx, name, func(bool) error {
		return s.get(ctx, s.address(name), http.Header{"Cache-Control": {"no-cache"}}, func(_ *http.Response, body io.Reader) (err error) {
			if data, err = readUpTo(body, limit); errors.Is(err, formats.ErrTooLarge) {
				return backoff.Permanent(err)
			}
			return err
		})
	})
	return data, err
}

func (s *server) Copy(ctx context.Context, out io.WriterAt, request Request) error {
	if len(request.Spans) == 0 {
		return nil
	}
	// The first reply shows whether the server has ranges.
	if whole, err := s.copySpan(ctx, out, request, request.Spans[0]); whole || err != nil {
		return err
	}
	return parallel.For(ctx, connections, len(request.Spans)-1, func(i int) error {
		_, err := s.copySpan(ctx, out, request, request.Spans[i+1])
		return err
	})
}

// copySpan goes on from where a reply was cut, and reports whether the server
// sent the whole file instead.
func (s *server) copySpan(ctx context.Context, out io.WriterAt, request Request, span Span) (whole bool, err error) {
	// A cache that holds an earlier file of this name does not know this URL.
	address := s.address(request.Name)
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&v="+request.Version, "&")
	receive := func(reply *http.Response, body io.Reader) error {
		sent, err := spanOf(reply, span, request.Size)
		if err != nil {
			return err
		}
		if reply.StatusCode == http.StatusOK && !whole {
			whole, span = true, sent
		}
		to := &sink{ctx, out, sent.Start, request.Progress, nil}
		if _, err = io.CopyN(to, body, sent.Size()); to.err != nil {
			return backoff.Permanent(to.err)
		}
		if to.offset > span.Start {
			span.Start = to.offset
			return nil
		}
		return fmt.Errorf("the reply was cut short: %w", err)
	}
	for span.Size() > 0 && err == nil {
		err = s.retry(ctx, request.Name, func(again bool) error {
			header := http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", span.Start, span.End-1)}, "Accept-Encoding": {"identity"}}
			if again || request.Uncached {
				header.Set("Cache-Control", "no-cache")
			}
			return s.get(ctx, address, header, receive)
		})
	}
	return whole, err
}

// spanOf returns the part of a file that a reply holds.
func spanOf(reply *http.Response, asked Span, size int64) (Span, error) {
	if reply.StatusCode == http.StatusOK {
		if reply.ContentLength >= 0 && reply.ContentLength != size {
			return Span{}, sizeMismatch(reply.ContentLength)
		}
		return Span{0, size}, nil
	}
	var first, last, total int64
	sent := reply.Header.Get("Content-Range")
	fields, _ := fmt.Sscanf(sent, "bytes %d-%d/%d", &first, &last, &total) // the total may be "*"
	if fields == 3 && total != size {
		return Span{}, sizeMismatch(total)
	}
	if fields < 2 || first != asked.Start || last < first {
		return Span{}, fmt.Errorf("the server sent the range %.50q for the bytes from %d", sent, asked.Start)
	}
	return Span{first, min(last, asked.End-1) + 1}, nil
}

func (s *server) retry(ctx context.Context, name string, try func(again bool) error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = s.Timeout/100, 2
	tries := 0
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		tries++
		return struct{}{}, try(tries > 1)
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case tries > 1:
		return fmt.Errorf("%s, tried %d times: %w", s.Locate(name), tries, err)
	}
	return fmt.Errorf("%s: %w", s.Locate(name), err)
}

// get makes one request, and gives it up when nothing arrives for the timeout.
func (s *server) get(ctx context.Context, address *url.URL, header http.Header, receive func(*http.Response, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.Timeout, func() { cancel(fmt.Errorf("the server sent nothing for %v", s.Timeout)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return backoff.Permanent(err)
	}
	request.Header = header
	reply, err := s.Client.Do(request)
	if err != nil {
		return connectionError(err)
	}
	defer reply.Body.Close()
	if err := statusError(reply.StatusCode); err != nil {
		return err
	}
	return receive(reply, watchedBody{reply.Body, watchdog, s.Timeout})
}

// connectionError marks the failures that waiting will not cure.
func connectionError(err error) error {
	var (
		wrapped   *url.Error
		untrusted *tls.CertificateVerificationError
		lookup    *net.DNSError
	)
	if errors.As(err, &wrapped) {
		err = wrapped.Err // the caller names the URL
	}
	if errors.As(err, &untrusted) || errors.As(err, &lookup) && lookup.IsNotFound {
		return backoff.Permanent(err)
	}
	return err
}

// A status is an error by the number that a server gave it.
type status int

func (s status) Error() string {
	return fmt.Sprintf("the server says %d %s", int(s), http.StatusText(int(s)))
}

// Is counts a refusal as absence, since buckets that cannot be listed answer so.
func (s status) Is(target error) bool {
	return target == fs.ErrNotExist && (s == http.StatusNotFound || s == http.StatusForbidden)
}

func statusError(code int) error {
	switch {
	case code == http.StatusOK || code == http.StatusPartialContent:
		return nil
	case code == http.StatusRequestedRangeNotSatisfiable:
		return fmt.Errorf("it is too short, and %w", ErrMismatch)
	case code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return status(code)
	}
	return backoff.Permanent(status(code))
}

// A watchedBody counts only the time spent waiting for the server.
type watchedBody struct {
	body     io.Reader
	watchdog *time.Timer
	timeout  time.Duration
}

func (w watchedBody) Read(b []byte) (int, error) {
	w.watchdog.Reset(w.timeout)
	defer w.watchdog.Stop()
	return w.body.Read(b)
}
