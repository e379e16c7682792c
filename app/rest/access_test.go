package rest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/audit"
	"lookback/app/calls"
	"lookback/engines/errs"
)

func routeOnSales(op *calls.Operation) (method, path string) {
	method, path, _ = strings.Cut(strings.NewReplacer("{project}", "local", "{table}", "Sales").Replace(op.Route), " ")
	return method, path
}

func TestEveryDataRouteNeedsAToken(t *testing.T) {
	s := serve(t)
	for _, op := range calls.Operations() {
		method, path := routeOnSales(op)
		for _, credentials := range []string{"", "Bearer", "Bearer wrong", "Basic " + s.token, s.token} {
			refused := s.send(method, path, "", "Authorization", credentials)
			refused.is(t, 401, "access_denied", "lookback token create")
			require.Contains(t, refused.header.Get("WWW-Authenticate"), "Bearer")
		}
	}
	s.send("GET", "/health", "", "Authorization", "").is(t, 200, `{"ok":true}`)
	s.send("GET", "/openapi.json", "", "Authorization", "").is(t, 200, `"openapi":"3.1.0"`)
}

func TestARevokedTokenStopsAtOnce(t *testing.T) {
	s := serve(t)
	s.send("GET", sales+"/rows", "").is(t, 200)
	_, err := s.Access.RevokeToken(t.Context(), "etl")
	require.NoError(t, err)
	s.send("GET", sales+"/rows", "").is(t, 401, "revoked")
}

func TestAReadOnlyTokenChangesNothingAndIsAudited(t *testing.T) {
	s := serve(t)
	token, err := s.Access.CreateToken(t.Context(), "dashboard", true)
	require.NoError(t, err)
	s.token = token.Secret
	s.send("GET", sales+"/rows", "").is(t, 200)
	for _, op := range calls.Operations() {
		if method, path := routeOnSales(op); op.Name == "run_sql" {
			s.send(method, path, `{"query":"FROM Sales","project":"local"}`).is(t, 200)
			s.send(method, path, `{"query":"DELETE FROM Sales","project":"local"}`).is(t, 400, "only reads")
		} else if method != http.MethodGet {
			s.send(method, path, revertBody).is(t, 403, "read-only")
			entry := s.Log()[0]
			require.Equal(t, []any{"dashboard", audit.ActionDenied, audit.OutcomeRefused}, []any{entry.Actor, entry.Action, entry.Outcome})
			require.Contains(t, entry.Detail.String(), op.Name)
		}
	}
	require.Equal(t, badRows, s.Rows("Sales", ""))
}

func TestSecretsAndValuesReachNoFileOrLog(t *testing.T) {
	s := serve(t)
	s.send("GET", sales+"/rows?where=amount%3Dprivate", "").is(t, 400, "private")
	s.send("GET", sales+"/rows?token="+s.token, "").is(t, 400)
	s.stop()
	<-s.stopped
	require.Contains(t, s.log.String(), `"method":"GET","path":"`+sales+`/rows","status":400,"token":"etl"`)
	require.NotContains(t, s.log.String(), "private")
	require.NotContains(t, s.log.String(), s.token)
	files, err := filepath.Glob(filepath.Join(s.Home(), "*.db"))
	require.NoError(t, err)
	stored, err := os.ReadFile(files[0])
	require.NoError(t, err)
	require.Contains(t, string(stored), `"name":"etl"`)
	require.NotContains(t, string(stored), s.token)
}

func TestWebPagesAreRefused(t *testing.T) {
	s := serve(t)
	for _, header := range [][]string{
		{"Origin", "https://page.example"}, {"Origin", "null"}, {"Origin", s.url}, {"Sec-Fetch-Site", "cross-site"},
		{"Host", "page.example"}, {"Host", "localhost.page.example:80"}, {"Host", "127.0.0.1.page.example"},
	} {
		s.send("POST", sales+"/restore", revertBody, header...).is(t, 403, "access_denied")
		s.send("GET", "/openapi.json", "", header...).is(t, 403)
	}
	require.Equal(t, badRows, s.Rows("Sales", ""))
	for _, header := range [][]string{{"Host", "localhost:8080"}, {"Host", "[::1]:8080"}, {"Sec-Fetch-Site", "none"}} {
		s.send("GET", sales+"/rows", "", header...).is(t, 200)
	}
}

// The addresses here are only checked, never listened on.
func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for _, address := range []string{":7420", "0.0.0.0:7420", "[::]:7420", "192.0.2.1:7420", "steward.example:7420"} {
		_, err := Config{Address: address}.checkedAddress()
		apptest.RequireCode(t, errs.BadInput, err, "--tls-cert")
		_, err = Config{Address: address, CertFile: "cert.pem", KeyFile: "key.pem"}.checkedAddress()
		require.NoError(t, err)
	}
	for address, want := range map[string]string{DefaultAddress: DefaultAddress, "localhost:0": "127.0.0.1:0", "[::1]:80": "[::1]:80"} {
		got, err := Config{Address: address}.checkedAddress()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, address := range []string{"", "7420", "127.0.0.1", "127.0.0.1:", "127.0.0.1:70000"} {
		_, err := Config{Address: address}.checkedAddress()
		apptest.RequireCode(t, errs.BadInput, err, "a host and a port")
	}
}

func TestTLSAnswersToTheCertificatesNames(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"steward.example"}, IPAddresses: []net.IP{{127, 0, 0, 1}}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	pair := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file := filepath.Join(t.TempDir(), "pair.pem")
	require.NoError(t, os.WriteFile(file, pair, 0o600))

	s := newWorkspace(t).start(Config{CertFile: file, KeyFile: file})
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(pair)
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}
	require.True(t, strings.HasPrefix(s.url, "https://"))
	s.send("GET", sales+"/rows", "", "Host", "steward.example:7420").is(t, 200)
	s.send("GET", sales+"/rows", "", "Host", "page.example:7420").is(t, 403)
}
