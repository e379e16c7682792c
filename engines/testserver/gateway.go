package testserver

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
)

// Handler gets a request that is meant for the catalog.
type Handler = func(w http.ResponseWriter, r *http.Request, catalog http.Handler)

// Gateway puts TLS and a handler in front of the catalog, which has neither logins nor faults of its own.
// It returns the connection that goes through it.
func (l *Lake) Gateway(t testing.TB, handle Handler) engines.Connection {
	t.Helper()
	server := l.gateway(t, handle, httptest.NewTLSServer)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return engines.Connection{URL: "iceberg+" + server.URL + "?" + l.settings.Encode(), CAFile: authority}
}

// PlainGateway is Gateway without TLS. It returns the project's URL.
func (l *Lake) PlainGateway(t testing.TB, handle Handler) string {
	return "iceberg+" + l.gateway(t, handle, httptest.NewServer).URL + "?" + l.settings.Encode()
}

func (l *Lake) gateway(t testing.TB, handle Handler, start func(http.Handler) *httptest.Server) *httptest.Server {
	target, err := url.Parse(l.Catalog)
	require.NoError(t, err)
	catalog := httputil.NewSingleHostReverseProxy(target)
	server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, catalog) }))
	t.Cleanup(server.Close)
	return server
}

// HideFromReply passes a request on, and writes over a text in the reply.
func HideFromReply(w http.ResponseWriter, r *http.Request, catalog http.Handler, text string) {
	reply := httptest.NewRecorder()
	catalog.ServeHTTP(reply, r)
	w.WriteHeader(reply.Code)
	_, _ = io.WriteString(w, strings.ReplaceAll(reply.Body.String(), text, "hidden"))
}
