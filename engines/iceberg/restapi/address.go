package restapi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"lookback/engines/errs"
	"lookback/engines/say"
)

// ExampleURL shows how a project's URL is written.
const ExampleURL = "iceberg+https://host/path?namespace=sales"

// Address is a project's URL, taken apart.
type Address struct {
	// Base is the catalog's own URL, without /v1.
	Base      *url.URL
	Namespace []string
	Warehouse string
	// ClientID asks for OAuth client credentials. Without it, a password is a bearer token.
	ClientID, TokenURL, Scope string
	// S3KeyID names the user's own key, whose secret ends the password.
	S3KeyID, S3Endpoint, S3Region string
}

var settings = []string{"namespace", "warehouse", "oauth-url", "scope", "s3-key-id", "s3-endpoint", "s3-region"}

// ParseAddress reads a project's URL. Its errors never repeat the URL, which may hold a secret.
func ParseAddress(text string) (Address, error) {
	malformed := errs.New(errs.BadInput, "cannot read the server's address; write it as %s", ExampleURL)
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return Address{}, malformed
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return Address{}, malformed
	}
	if _, set := parsed.User.Password(); set {
		return Address{}, errs.New(errs.BadInput, "the address holds a password, which would be stored in the open; leave it out and give it separately")
	}
	for name, values := range query {
		if !slices.Contains(settings, name) || len(values) > 1 {
			return Address{}, errs.New(errs.BadInput, "the address takes only the settings %s, each once; give a token or a secret as the password", say.QuoteList(settings, len(settings)))
		}
	}
	base := &url.URL{Scheme: strings.TrimPrefix(parsed.Scheme, "iceberg+"), Host: parsed.Host, Path: strings.TrimRight(parsed.Path, "/")}
	address := Address{
		Base:       base,
		Namespace:  strings.Split(query.Get("namespace"), "."),
		Warehouse:  query.Get("warehouse"),
		ClientID:   parsed.User.Username(),
		TokenURL:   cmp.Or(query.Get("oauth-url"), base.String()+"/v1/oauth/tokens"),
		Scope:      cmp.Or(query.Get("scope"), "catalog"),
		S3KeyID:    query.Get("s3-key-id"),
		S3Endpoint: query.Get("s3-endpoint"),
		S3Region:   query.Get("s3-region"),
	}
	if !isWebURL(base.String()) || parsed.Fragment != "" || slices.Contains(address.Namespace, "") {
		return Address{}, malformed
	}
	if !isWebURL(address.TokenURL) || !isWebURL(cmp.Or(address.S3Endpoint, base.String())) {
		return Address{}, errs.New(errs.BadInput, "write oauth-url and s3-endpoint as https://host/path, with no user and no password")
	}
	if base.Scheme == "https" && !strings.HasPrefix(address.TokenURL, "https:") {
		return Address{}, errs.New(errs.BadInput, "oauth-url would send the secret unencrypted; write it with https")
	}
	return address, nil
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && parsed.User == nil
}

// SplitPassword parts the catalog's secret from that of the user's S3 key, which follows it after a space.
func (a Address) SplitPassword(password string) (catalog, s3 string) {
	if a.S3KeyID == "" {
		return password, ""
	}
	space := strings.LastIndex(password, " ")
	return password[:max(space, 0)], password[space+1:]
}
