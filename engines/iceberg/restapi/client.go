// Package restapi is a client of Iceberg's REST catalog, for one namespace. It never sends a change twice, and says of
// each failure whether the change may have been made.
package restapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"lookback/engines"
	"lookback/engines/errs"
)

// Client is safe for concurrent use. It connects when first used.
type Client struct {
	address        Address
	secret         string
	http           *http.Client
	connectTimeout time.Duration

	tokenMu sync.Mutex
	token   *oauth2.Token

	configMu sync.Mutex
	config   *config

	date atomic.Pointer[time.Time]
}

// config is what a catalog says of itself.
type config struct {
	Defaults  map[string]string `json:"defaults"`
	Overrides map[string]string `json:"overrides"`
	Endpoints []string          `json:"endpoints"`
}

func (c *config) properties() map[string]string {
	all := map[string]string{}
	maps.Copy(all, c.Defaults)
	maps.Copy(all, c.Overrides)
	return all
}

// NewClient takes a bearer token or, where the address names a client, its OAuth secret.
func NewClient(connection engines.Connection, address Address, secret string, transport http.RoundTripper) *Client {
	return &Client{
		address:        address,
		secret:         secret,
		connectTimeout: cmp.Or(connection.ConnectTimeout, engines.DefaultConnectTimeout),
		http: &http.Client{
			Transport: transport,
			// A redirect would turn a commit into a GET, or take a secret elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// configure asks for the catalog's settings, until that has worked once.
func (c *Client) configure(ctx context.Context) (*config, error) {
	c.configMu.Lock()
	defer c.configMu.Unlock()
	if c.config != nil {
		return c.config, nil
	}
	path := "config"
	if c.address.Warehouse != "" {
		path += "?warehouse=" + escape(c.address.Warehouse)
	}
	brief, cancel := context.WithTimeout(ctx, c.connectTimeout)
	defer cancel()
	var found config
	err := c.send(brief, http.MethodGet, path, nil, &found)
	host := c.address.Base.Host
	switch {
	case err == nil:
		c.config = &found
	case ctx.Err() == nil && brief.Err() != nil:
		err = errs.New(errs.EngineUnreachable, "%s did not answer within %s; check the network, and that this is the catalog's address", host, c.connectTimeout)
	case errs.Is(err, errs.NotFound), errs.Is(err, errs.Internal):
		err = errs.New(errs.BadInput, "%s did not answer as an Iceberg REST catalog (%w); check the address's path and its warehouse", host, err)
	}
	return c.config, err
}

// OffersTransactions is whether the catalog lists a commit of several tables among its routes. Some that list no routes
// lack it.
func (c *Client) OffersTransactions(ctx context.Context) (bool, error) {
	found, err := c.configure(ctx)
	return err == nil && slices.Contains(found.Endpoints, "POST /v1/{prefix}/transactions/commit"), err
}

// call sends a request below the catalog's prefix. In the path, {namespace} stands for the project's.
func (c *Client) call(ctx context.Context, method, path string, body, reply any) error {
	found, err := c.configure(ctx)
	if err != nil {
		return err
	}
	properties := found.properties()
	levels := make([]string, len(c.address.Namespace))
	for i, level := range c.address.Namespace {
		levels[i] = escape(level)
	}
	namespace := strings.Join(levels, cmp.Or(properties["namespace-separator"], "%1F"))
	path = strings.Replace(path, "{namespace}", "namespaces/"+namespace, 1)
	if prefix := strings.Trim(properties["prefix"], "/"); prefix != "" {
		path = prefix + "/" + path
	}
	return c.send(ctx, method, path, body, reply)
}

// escape writes a space as %20 and a plus as %2B, which every catalog reads alike.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func (c *Client) send(ctx context.Context, method, path string, body, reply any) error {
	status, err := c.sendOnce(ctx, method, path, body, reply)
	if c.address.ClientID != "" && (status == http.StatusUnauthorized || status == statusTokenExpired) {
		// A token can be withdrawn before its time, and a request that was turned away did nothing.
		c.forgetToken()
		_, err = c.sendOnce(ctx, method, path, body, reply)
	}
	return err
}

func (c *Client) sendOnce(ctx context.Context, method, path string, body, reply any) (status int, err error) {
	token, err := c.bearer(ctx)
	if err != nil {
		return 0, err
	}
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return 0, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	started := time.Now()
	defer func() {
		slog.DebugContext(ctx, "request", "host", request.URL.Host, "method", method, "path", path, "status", status, "duration", time.Since(started))
	}()
	response, err := c.http.Do(request)
	if err != nil {
		return 0, c.unanswered(ctx, err)
	}
	defer response.Body.Close()
	c.noteClock(response)
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return 0, c.unanswered(ctx, err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return response.StatusCode, c.refused(response.StatusCode, answer, token)
	case reply == nil:
		return response.StatusCode, nil
	}
	if err := json.Unmarshal(answer, reply); err != nil {
		return response.StatusCode, doubtful{errs.New(errs.Internal, "the catalog's answer cannot be read: %w", err)}
	}
	return response.StatusCode, nil
}

func (c *Client) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.address.Base.String()+"/v1/"+path, &encoded)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Lookback")
	request.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	return request, nil
}

func (c *Client) bearer(ctx context.Context) (string, error) {
	if c.address.ClientID == "" {
		return strings.TrimSpace(c.secret), nil
	}
	c.tokenMu.Lock()
	defer c.tokenMu.Unlock()
	if c.token.Valid() {
		return c.token.AccessToken, nil
	}
	credentials := clientcredentials.Config{
		ClientID:     c.address.ClientID,
		ClientSecret: c.secret,
		TokenURL:     c.address.TokenURL,
		Scopes:       strings.Fields(c.address.Scope),
		AuthStyle:    oauth2.AuthStyleInParams,
	}
	token, err := credentials.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	if err != nil {
		return "", c.noToken(ctx, err)
	}
	c.token = token
	return token.AccessToken, nil
}

func (c *Client) forgetToken() {
	c.tokenMu.Lock()
	defer c.tokenMu.Unlock()
	c.token = nil
}
