package testserver

import (
	"bufio"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Action is what a Proxy does with a statement.
type Action int

// The actions.
const (
	Pass Action = iota
	// CutBefore closes the connection instead of sending the statement.
	CutBefore
	// CutAfter lets the server run the statement, and closes the connection instead of answering.
	CutAfter
	// Hang neither sends the statement nor answers.
	Hang
)

// Traffic is what has gone through a Proxy.
type Traffic struct {
	Statements []string
	// Rows and Bytes are those that the server sent.
	Rows, Bytes int64
}

// Proxy stands between an engine and its server, on loopback and without TLS.
type Proxy struct {
	// URL is the project's, through the proxy.
	URL string

	mu      sync.Mutex
	rule    func(n int, statement string) Action
	down    bool
	open    map[net.Conn]bool
	traffic Traffic
}

// Proxy starts a proxy to the database.
func (d *Database) Proxy(t testing.TB) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address, _ := url.Parse(d.URL)
	server := address.Host
	address.Host = listener.Addr().String()
	p := &Proxy{URL: address.String(), open: map[net.Conn]bool{}}
	t.Cleanup(func() {
		_ = listener.Close()
		p.SetDown(true)
	})
	if strings.HasPrefix(address.Scheme, Iceberg) {
		p.serveCatalog(t, listener, server)
		return p
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, server)
		}
	}()
	return p
}

// Intercept has a rule decide on each statement from now on, numbered from 1, and starts the Traffic afresh.
// The statement waits while the rule runs. A nil rule passes everything.
func (p *Proxy) Intercept(rule func(n int, statement string) Action) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule, p.traffic = rule, Traffic{}
}

// At acts on the nth statement from now.
func (p *Proxy) At(nth int, action Action) {
	p.Intercept(func(n int, _ string) Action {
		if n == nth {
			return action
		}
		return Pass
	})
}

// On runs the hook, if there is one, just before the next statement that contains the text, and then acts on it.
func (p *Proxy) On(text string, action Action, hook func()) {
	var done atomic.Bool
	p.Intercept(func(_ int, statement string) Action {
		if !strings.Contains(statement, text) || done.Swap(true) {
			return Pass
		}
		if hook != nil {
			hook()
		}
		return action
	})
}

// SetDown drops every connection and each new one, or lets them through again.
func (p *Proxy) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down = down; down {
		for client := range p.open {
			_ = client.Close()
		}
	}
}

// Isolate drops each new connection and lets the open ones be, so that a cut cannot be looked into. SetDown ends it.
func (p *Proxy) Isolate() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = true
}

// Traffic is what has passed since the last rule was set.
func (p *Proxy) Traffic() Traffic {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.traffic
}

func (p *Proxy) admit(client net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open[client] = true
	return !p.down
}

// decide records a statement. While the proxy is down, an open connection gets no further either.
func (p *Proxy) decide(statement string) Action {
	p.mu.Lock()
	p.traffic.Statements = append(p.traffic.Statements, statement)
	rule, n, down := p.rule, len(p.traffic.Statements), p.down
	p.mu.Unlock()
	switch {
	case down:
		return CutBefore
	case rule == nil:
		return Pass
	}
	return rule(n, statement)
}

const comQuery = 3

func (p *Proxy) serve(client net.Conn, address string) {
	defer client.Close()
	if !p.admit(client) {
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	var cutAnswer, queried atomic.Bool
	go p.answer(client, server, &cutAnswer, &queried)
	for {
		packet, err := readPacket(client)
		if err != nil {
			return
		}
		if packet[3] == 0 && len(packet) > 4 && packet[4] == comQuery {
			switch p.decide(string(packet[5:])) {
			case CutBefore:
				return
			case CutAfter:
				cutAnswer.Store(true)
			case Hang:
				continue
			}
			queried.Store(true)
		}
		if _, err := server.Write(packet); err != nil {
			return
		}
	}
}

// answer relays the server's packets, and counts those that are rows.
func (p *Proxy) answer(client, server net.Conn, cut, queried *atomic.Bool) {
	defer client.Close()
	reader, writer := bufio.NewReader(server), bufio.NewWriter(client)
	definitions := 0
	inResult := false
	for {
		packet, err := readPacket(reader)
		if err != nil || cut.Load() {
			return
		}
		var rows int64
		switch body := packet[4:]; {
		case len(body) == 0:
		case queried.Swap(false):
			definitions, inResult = int(body[0]), body[0] != 0 && body[0] != 0xff
			if body[0] == 0xfc {
				definitions = int(body[1]) | int(body[2])<<8
			}
		case !inResult || (body[0] >= 0xfe && len(body) < 1<<10):
		case definitions > 0:
			definitions--
		case len(body) != 7 || body[0] != 0: // not the answer to a ping
			rows = 1
		}
		p.mu.Lock()
		p.traffic.Rows += rows
		p.traffic.Bytes += int64(len(packet))
		p.mu.Unlock()
		_, _ = writer.Write(packet)
		if reader.Buffered() == 0 && writer.Flush() != nil {
			return
		}
	}
}

func readPacket(from io.Reader) ([]byte, error) {
	header := make([]byte, 4)
	if _, err := io.ReadFull(from, header); err != nil {
		return nil, err
	}
	packet := append(header, make([]byte, int(header[0])|int(header[1])<<8|int(header[2])<<16)...)
	_, err := io.ReadFull(from, packet[4:])
	return packet, err
}
