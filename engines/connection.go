package engines

import "time"

// Connection is how to reach a server. It is stored in the catalog, so it holds no password.
type Connection struct {
	// URL is starrocks://user@host:9030/catalog/database, databend://user@host:3307/database or
	// iceberg+https://host/path?namespace=sales.
	URL string `json:"url"`
	// Catalog, if set, is the URL of the Iceberg REST catalog behind StarRocks. The settings below hold for both.
	Catalog string `json:"catalog,omitempty"`
	// TLS asks for an encrypted connection, with the server's certificate and name verified.
	TLS bool `json:"tls,omitempty"`
	// CAFile is a PEM file of the authorities to trust instead of the system's. It implies TLS.
	CAFile string `json:"ca_file,omitempty"`
	// ConnectTimeout bounds connecting and logging in. Zero means DefaultConnectTimeout.
	ConnectTimeout time.Duration `json:"connect_timeout,omitempty"`
	// QueryTimeout bounds one statement. Zero means DefaultQueryTimeout.
	QueryTimeout time.Duration `json:"query_timeout,omitempty"`
}

// Passwords are those of a Connection's URL and of its Catalog.
type Passwords struct{ Server, Catalog string }

// The timeouts of a Connection that names none.
const (
	DefaultConnectTimeout = 5 * time.Second
	DefaultQueryTimeout   = time.Hour
)
