package fetch

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxTries = 6 // in a row that bring nothing new
	// triesWhileOffline are the tries at a server that has never answered.
	triesWhileOffline = 2
	// longestWait is the most that we wait when a server asks us to.
	longestWait = 2 * time.Minute
)

var errSilent = errors.New("the server sent nothing")

// retry gives an error that wraps [ErrUnavailable], unless ctx is done.
func (s *Server) retry(ctx context.Context, name string, try func(again bool) error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = s.Timeout/100, 2
	tries := 0
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		tries++
		err := try(tries > 1)
		// A silence has taken all the time that the caller allows. It is given a
		// second chance only if the server is known to be there.
		patience := maxTries
		if !s.answered.Load() || errors.Is(err, errSilent) {
			patience = triesWhileOffline
		}
		if err != nil && (tries >= patience || errors.Is(err, errSilent) && !s.answered.Load()) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case tries > 1:
		return Unavailable(fmt.Errorf("%s, tried %d times: %w", s.Locate(name), tries, err))
	}
	return Unavailable(fmt.Errorf("%s: %w", s.Locate(name), err))
}

// get makes one request, and gives it up when nothing arrives for the timeout.
func (s *Server) get(ctx context.Context, name string, header http.Header, receive func(*http.Response, io.Reader) error) error {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.Timeout, func() { cancel(fmt.Errorf("%w for %v", errSilent, s.Timeout)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address(name).String(), nil)
	if err != nil {
		return backoff.Permanent(connectionError(err))
	}
	request.Header = header
	header.Set("Accept-Encoding", "identity")
	reply, err := s.Client.Do(request)
	if err != nil {
		return connectionError(err)
	}
	defer reply.Body.Close()
	s.answered.Store(true)
	// Some hosts store files compressed and send them so, whatever is asked. Their
	// ranges count the compressed bytes.
	isGzip := strings.EqualFold(reply.Header.Get("Content-Encoding"), "gzip")
	if header.Get("Range") != "" && (isGzip && reply.StatusCode == http.StatusPartialContent || reply.StatusCode == http.StatusRequestedRangeNotSatisfiable) {
		s.lacksRanges.Store(true)
		return errors.New("the server has no ranges of this file")
	}
	if err := statusError(reply); err != nil {
		return err
	}
	var body io.Reader = watchedBody{reply.Body, watchdog, s.Timeout}
	if isGzip {
		if body, err = gzip.NewReader(body); err != nil {
			return err
		}
		reply.ContentLength = -1
	}
	return receive(reply, body)
}

// connectionError marks the failures that waiting will not cure.
func connectionError(err error) error {
	var (
		wrapped   *url.Error
		untrusted *tls.CertificateVerificationError
		lookup    *net.DNSError
	)
	if errors.As(err, &wrapped) {
		err = wrapped.Err // the caller names the URL, without its tokens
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

func (s status) isPassing() bool {
	return s >= http.StatusInternalServerError || s == http.StatusTooManyRequests || s == http.StatusRequestTimeout
}

// Is counts any refusal as absence. Hosts answer 400, 403 or 404 for a file that they lack.
func (s status) Is(target error) bool { return target == fs.ErrNotExist && !s.isPassing() }

func statusError(reply *http.Response) error {
	code := status(reply.StatusCode)
	if code == http.StatusOK || code == http.StatusPartialContent {
		return nil
	}
	if !code.isPassing() {
		return backoff.Permanent(code)
	}
	var wait time.Duration
	asked := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(asked); err == nil {
		wait = time.Until(date)
	}
	switch {
	case wait <= 0:
		return code
	case wait > longestWait:
		return backoff.Permanent(fmt.Errorf("%w; it asks to come back in %v", code, wait.Round(time.Second)))
	}
	return fmt.Errorf("%w; %w", code, &backoff.RetryAfterError{Duration: wait})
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
