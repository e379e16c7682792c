package restapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/oauth2"

	"lookback/engines/errs"
)

// statusTokenExpired is the REST specification's own.
const statusTokenExpired = 419

// doubtful marks a failure after which a change may have been made, or may yet be.
type doubtful struct{ error }

func (d doubtful) Unwrap() error { return d.error }

// InDoubt is whether a request that failed so may still have taken effect.
func InDoubt(err error) bool { return errors.As(err, new(doubtful)) }

// forbidden marks the refusal of an account that is logged in.
type forbidden struct{ error }

func (f forbidden) Unwrap() error { return f.error }

// IsForbidden is whether the catalog took the login, and refused the request.
func IsForbidden(err error) bool { return errors.As(err, new(forbidden)) }

// unanswered explains a request that got no whole reply.
func (c *Client) unanswered(ctx context.Context, err error) error {
	explained := Unreachable(ctx, c.address.Base.Host, err)
	var network *net.OpError
	if errors.As(err, &network) && network.Op == "dial" || errs.Is(explained, errs.AccessDenied) {
		return explained
	}
	return doubtful{explained}
}

// Unreachable explains a failure of the network or of TLS.
func Unreachable(ctx context.Context, host string, err error) error {
	if request, found := errors.AsType[*url.Error](err); found {
		err = request.Err
	}
	if ctx.Err() != nil {
		return errs.New(errs.Cancelled, "the work was stopped (%w)", ctx.Err())
	}
	if certificate, found := errors.AsType[*tls.CertificateVerificationError](err); found {
		return errs.New(errs.AccessDenied, "the certificate of %s cannot be trusted (%w); check the host name, or give the file of its certificate authority", host, certificate.Err)
	}
	return errs.New(errs.EngineUnreachable, "cannot connect to %s (%w); check the host, the port and that the server is running", host, err)
}

func (c *Client) noToken(ctx context.Context, err error) error {
	issuer, _ := url.Parse(c.address.TokenURL) // ParseAddress has checked it
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return Unreachable(ctx, issuer.Host, err)
	}
	answer := errors.New(c.hide(cmp.Or(refusal.ErrorCode, refusal.Response.Status), ""))
	if refusal.Response.StatusCode >= http.StatusInternalServerError {
		return Unreachable(ctx, issuer.Host, answer)
	}
	return errs.New(errs.AccessDenied, "%s gave client %q no token (%w); check its secret, which is the project's password, and oauth-url and scope", issuer.Host, c.address.ClientID, answer)
}

// refused explains a reply that is no success.
func (c *Client) refused(status int, body []byte, token string) error {
	var reply struct {
		Error struct{ Message, Type string }
	}
	_ = json.Unmarshal(body, &reply) // a proxy's page says no more than its status
	answer := errors.New(c.hide(cmp.Or(reply.Error.Message, "HTTP "+strconv.Itoa(status)), token))
	switch status {
	case http.StatusUnauthorized, statusTokenExpired:
		return errs.New(errs.AccessDenied, "the catalog refused the login (%w); give its token, or the client's secret, as the project's password", answer)
	case http.StatusForbidden:
		return forbidden{errs.New(errs.AccessDenied, "the catalog does not allow this account to do that (%w); ask its administrator", answer)}
	case http.StatusNotFound:
		return errs.New(errs.NotFound, "the catalog does not have that (%w); refresh the list of tables", answer)
	case http.StatusConflict:
		if reply.Error.Type == "AlreadyExistsException" {
			return errs.New(errs.AlreadyExists, "the name is in use on the server (%w); choose another", answer)
		}
		return errs.New(errs.StaleSnapshot, "the table was written to meanwhile (%w); look at it again", answer)
	case http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented:
		return errs.New(errs.Unsupported, "this server cannot do that (%w); ask its administrator about its version and licence", answer)
	case http.StatusTooManyRequests:
		return errs.New(errs.Busy, "the catalog is too busy (%w); try again later", answer)
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusRequestTimeout:
		return doubtful{Unreachable(context.Background(), c.address.Base.Host, answer)}
	}
	failure := errs.New(errs.Internal, "the server failed: %w", answer)
	if status >= http.StatusInternalServerError {
		return doubtful{failure}
	}
	return failure
}

// hide takes the secrets out of a server's words.
func (c *Client) hide(text, token string) string {
	for _, secret := range []string{c.secret, token} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return text
}
