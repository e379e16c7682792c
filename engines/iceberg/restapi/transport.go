package restapi

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os"
	"time"

	"lookback/engines"
	"lookback/engines/errs"
)

// NewTransport reaches a project's catalog and its storage, with the connection's authorities and timeouts.
func NewTransport(connection engines.Connection, address Address) (*http.Transport, error) {
	if connection.TLS && address.Base.Scheme != "https" {
		return nil, errs.New(errs.BadInput, "iceberg+http is not encrypted; write iceberg+https, or turn TLS off for this project")
	}
	authorities, err := readAuthorities(connection.CAFile)
	if err != nil {
		return nil, err
	}
	connectTimeout := cmp.Or(connection.ConnectTimeout, engines.DefaultConnectTimeout)
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:       &tls.Config{RootCAs: authorities, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: cmp.Or(connection.QueryTimeout, engines.DefaultQueryTimeout),
		MaxIdleConnsPerHost:   8,
		IdleConnTimeout:       20 * time.Second,
	}, nil
}

// readAuthorities gives nil, which means the system's, for no file.
func readAuthorities(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	authorities := x509.NewCertPool()
	switch pem, err := os.ReadFile(file); {
	case err != nil:
		return nil, errs.New(errs.BadInput, "cannot read the certificate authority file: %w; check its path", err)
	case !authorities.AppendCertsFromPEM(pem):
		return nil, errs.New(errs.BadInput, "%s holds no certificate; give a PEM file of the server's certificate authority", file)
	}
	return authorities, nil
}
