package testserver

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

// serveCatalog relays to a REST catalog. A statement is a request's method, path and body.
func (p *Proxy) serveCatalog(t testing.TB, listener net.Listener, address string) {
	catalog := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch p.decide(r.Method + " " + r.URL.Path + " " + string(body)) {
		case Pass:
			catalog.ServeHTTP(w, r)
			return
		case CutAfter:
			catalog.ServeHTTP(httptest.NewRecorder(), r)
		case Hang:
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	})}
	t.Cleanup(func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
}
