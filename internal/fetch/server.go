package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

const (
	defaultTimeout = 30 * time.Second
	maxRedirects   = 10
)

// ErrPlainHTTP marks a refusal to take unsigned files over a connection that is not encrypted.
var ErrPlainHTTP = errors.New("anyone on the way can change what comes by http://; use https://, or give the publisher's key")

// IsURL tells a URL from a path.
func IsURL(source string) bool { return strings.Contains(source, "://") }

// Connections is how many requests are under way at once. Each takes a descriptor, and so does its file.
func Connections() int { return min(max((disk.MaxOpen()/2-10)/4, 1), 16) }

// Options say how to talk to a server.
type Options struct {
	// Client makes the requests. The default follows the proxy variables.
	Client *http.Client
	// Timeout is how long the server may stay silent. Connecting may take a sixth
	// of it, and the first pause before another try is a hundredth.
	Timeout time.Duration
	// Signed allows plain HTTP to any host, and not to loopback alone. The caller
	// then asks [Server.WasExposed] before it takes an unsigned release.
	Signed bool
}

// A Server is the [Host] whose files lie below a URL.
type Server struct {
	base *url.URL
	*session
}

// A session is what is learnt about a server.
type session struct {
	Options
	slots chan struct{} // one for each request under way
	// answered is set by the first reply, lacksRanges by one that shows ranges to be of no use.
	answered, lacksRanges, exposed atomic.Bool
}

// NewServer makes no request.
func NewServer(address string, options Options) (*Server, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		// The parser's message would show a token.
		return nil, errors.New(`the URL is malformed; write a "%" or any other special character in it as in "%25"`)
	}
	s := &Server{base, &session{Options: options, slots: make(chan struct{}, Connections())}}
	if err := s.check(base); err != nil {
		return nil, fmt.Errorf("%s: %w", shown(base), err)
	}
	s.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	client := *cmp.Or(options.Client, &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: s.Timeout / 6}).DialContext,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: cap(s.slots),
		IdleConnTimeout:     s.Timeout,
	}})
	callersCheck := client.CheckRedirect
	client.CheckRedirect = func(request *http.Request, via []*http.Request) error {
		request.Header.Del("Referer") // it would hand the query to the next host
		err := s.check(request.URL)
		if len(via) >= maxRedirects {
			err = errors.New("too many redirects")
		}
		if err != nil {
			return backoff.Permanent(fmt.Errorf("redirected to %s: %w", shown(request.URL), err))
		}
		if callersCheck != nil {
			return callersCheck(request, via)
		}
		return nil
	}
	s.Client = &client
	return s, nil
}

// shown leaves out the parts of a URL that can hold a token.
func shown(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func (s *Server) check(address *url.URL) error {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name is no loopback address
	switch {
	case address.Scheme != "http" && address.Scheme != "https" || address.Host == "":
		return errors.New("name a folder, or a URL that starts with https://")
	case address.Scheme == "http" && !ip.IsLoopback() && address.Hostname() != "localhost":
		if s.exposed.Store(true); !s.Signed {
			return ErrPlainHTTP
		}
	}
	return nil
}

// WasExposed reports whether anything has come by plain HTTP from another machine.
func (s *Server) WasExposed() bool { return s.exposed.Load() }

// Last returns the last part of the URL's path.
func (s *Server) Last() string { return path.Base(s.base.Path) }

// Parent returns the server of the folder above.
func (s *Server) Parent() *Server { return &Server{s.base.JoinPath(".."), s.session} }

// address keeps the query as it is, since it may be signed.
func (s *Server) address(name string) *url.URL {
	// JoinPath takes its argument as escaped already.
	address := s.base.JoinPath((&url.URL{Path: name}).EscapedPath())
	address.RawPath = strings.ReplaceAll(address.EscapedPath(), "+", "%2B") // S3 would read a space
	return address
}

// Locate implements [Host].
func (s *Server) Locate(name string) string { return shown(s.address(name)) }

// Read implements [Host].
func (s *Server) Read(ctx context.Context, name string, limit int64) (data []byte, err error) {
	err = s.retry(ctx, name, func(bool) error {
		return s.get(ctx, name, http.Header{"Cache-Control": {"no-cache"}}, func(_ *http.Response, body io.Reader) (err error) {
			if data, err = readUpTo(body, limit); errors.Is(err, formats.ErrTooLarge) {
				return backoff.Permanent(err)
			}
			return err
		})
	})
	return data, err
}

// Copy implements [Host].
func (s *Server) Copy(ctx context.Context, out io.WriterAt, request Request) error {
	if len(request.Spans) == 0 {
		return nil
	}
	// The first reply shows whether the server has ranges.
	if whole, err := s.copySpan(ctx, out, request, request.Spans[0]); whole || err != nil {
		return err
	}
	return parallel.For(ctx, cap(s.slots), len(request.Spans)-1, func(i int) error {
		_, err := s.copySpan(ctx, out, request, request.Spans[i+1])
		return err
	})
}

// copySpan goes on from where a reply was cut, and reports whether the server
// sent the whole file instead.
func (s *Server) copySpan(ctx context.Context, out io.WriterAt, request Request, span Span) (whole bool, err error) {
	var diskErr error
	receive := func(reply *http.Response, body io.Reader) error {
		sent, err := spanOf(reply, span, request.Size)
		if err != nil {
			return backoff.Permanent(err)
		}
		if reply.StatusCode == http.StatusOK && !whole {
			whole, span = true, sent
		}
		to := &sink{ctx, out, sent.Start, request.Progress, nil}
		switch _, err = io.CopyN(to, body, sent.Size()); {
		case to.err != nil:
			diskErr = to.err
			return backoff.Permanent(to.err)
		case errors.Is(err, io.EOF) && reply.StatusCode == http.StatusOK: // a reply that is whole and too short
			return backoff.Permanent(sizeMismatch(to.offset))
		case to.offset > span.Start:
			span.Start = to.offset
			return nil
		}
		return fmt.Errorf("the reply was cut short: %w", err)
	}
	for span.Size() > 0 && err == nil {
		err = s.retry(ctx, request.Name, func(again bool) error {
			header := http.Header{}
			if span.Size() < request.Size && !s.lacksRanges.Load() {
				header.Set("Range", fmt.Sprintf("bytes=%d-%d", span.Start, span.End-1))
			}
			if again || request.Uncached {
				header.Set("Cache-Control", "no-cache")
			}
			return s.get(ctx, request.Name, header, receive)
		})
	}
	return whole, cmp.Or(diskErr, err)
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
