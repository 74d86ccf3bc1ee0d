package main

import (
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// roundTrip is the delay of a link, there and back.
const roundTrip = 50 * time.Millisecond

// A slowLink stands between a player and the web server, as a line with delay does.
type slowLink struct {
	server string
	// bytesPerSecond is shared by all connections; 0 means no limit.
	bytesPerSecond float64

	mu        sync.Mutex
	busyUntil time.Time
}

// open returns the address at which the link listens until the program ends.
func (l *slowLink) open() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() {
		for player, err := listener.Accept(); err == nil; player, err = listener.Accept() {
			go l.connect(player)
		}
	}()
	return listener.Addr().String(), nil
}

func (l *slowLink) connect(player net.Conn) {
	defer player.Close()
	time.Sleep(roundTrip) // the handshake
	server, err := net.Dial("tcp", l.server)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		delay(server, player, func(int) {})
	}()
	delay(player, server, l.take)
}

// take waits until the line has carried so many more bytes.
func (l *slowLink) take(bytes int) {
	if l.bytesPerSecond == 0 {
		return
	}
	// A late wake-up must not count as an idle line.
	const slack = 5 * time.Millisecond
	l.mu.Lock()
	if idle := time.Now().Add(-slack); l.busyUntil.Before(idle) {
		l.busyUntil = idle
	}
	l.busyUntil = l.busyUntil.Add(time.Duration(float64(bytes) / l.bytesPerSecond * float64(time.Second)))
	until := l.busyUntil
	l.mu.Unlock()
	time.Sleep(time.Until(until))
}

// delay passes bytes on, each half a round trip after it was sent.
func delay(to io.Writer, from io.Reader, send func(bytes int)) {
	type packet struct {
		data    []byte
		arrives time.Time
	}
	underWay := make(chan packet, 1024)
	go func() {
		defer close(underWay)
		for buf := make([]byte, 64<<10); ; {
			n, err := from.Read(buf)
			if err != nil {
				return
			}
			send(n)
			underWay <- packet{slices.Clone(buf[:n]), time.Now().Add(roundTrip / 2)}
		}
	}()
	for p := range underWay {
		time.Sleep(time.Until(p.arrives))
		_, _ = to.Write(p.data) // if the other side has left, the reader ends soon
	}
}
