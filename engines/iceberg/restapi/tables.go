package restapi

import (
	"context"
	"maps"
	"net/http"
	"strings"

	"github.com/apache/iceberg-go"

	"lookback/engines"
	"lookback/engines/errs"
)

const pageSize = "100"

type identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

func (c *Client) identify(table string) identifier {
	return identifier{Namespace: c.address.Namespace, Name: table}
}

func tablePath(name string) string { return "{namespace}/tables/" + escape(name) }

// Table is a table as the catalog had it at one moment.
type Table struct {
	Name             string `json:"-"`
	MetadataLocation string `json:"metadata-location"`
	Metadata         `json:"metadata"`
	// Config has the catalog's settings and the table's, which may hold keys to its files.
	Config      map[string]string `json:"config"`
	Credentials []struct {
		Prefix string            `json:"prefix"`
		Config map[string]string `json:"config"`
	} `json:"storage-credentials"`
}

// SettingsFor gives the settings with which to reach a file. The credentials with the longest prefix win.
func (t *Table) SettingsFor(location string) map[string]string {
	var best map[string]string
	longest := -1
	for _, credentials := range t.Credentials {
		if strings.HasPrefix(location, credentials.Prefix) && len(credentials.Prefix) > longest {
			best = credentials.Config
			longest = len(credentials.Prefix)
		}
	}
	all := maps.Clone(t.Config)
	maps.Copy(all, best)
	return all
}

// List names the namespace's tables.
func (c *Client) List(ctx context.Context) ([]string, error) {
	var names []string
	asked := map[string]bool{}
	for token := ""; !asked[token]; {
		asked[token] = true
		var page struct {
			Identifiers []identifier `json:"identifiers"`
			Next        string       `json:"next-page-token"`
		}
		err := c.call(ctx, http.MethodGet, "{namespace}/tables?pageSize="+pageSize+"&pageToken="+escape(token), nil, &page)
		if errs.Is(err, errs.NotFound) {
			return nil, c.noNamespace()
		}
		if err != nil {
			return nil, err
		}
		for _, table := range page.Identifiers {
			names = append(names, table.Name)
		}
		if page.Next == "" {
			return names, nil
		}
		token = page.Next
	}
	return nil, errs.New(errs.Internal, "the catalog's list of tables goes round in a circle; tell its administrator")
}

func (c *Client) noNamespace() error {
	return errs.New(errs.NotFound, "the catalog has no namespace %q (%w); check the project's address, and whether it was renamed",
		strings.Join(c.address.Namespace, "."), engines.ErrNoDatabase)
}

// CheckNamespace gives an error with engines.ErrNoDatabase if the namespace is not there.
func (c *Client) CheckNamespace(ctx context.Context) error {
	err := c.call(ctx, http.MethodGet, "{namespace}", nil, nil)
	if errs.Is(err, errs.NotFound) {
		return c.noNamespace()
	}
	return err
}

// Load takes a fresh look at a table.
func (c *Client) Load(ctx context.Context, name string) (*Table, error) {
	return c.table(ctx, http.MethodGet, tablePath(name), name, nil)
}

// Definition is a table that is to be made. The catalog gives its fields new ids.
type Definition struct {
	Name       string                 `json:"name"`
	Schema     *iceberg.Schema        `json:"schema"`
	Spec       *iceberg.PartitionSpec `json:"partition-spec,omitempty"`
	Properties map[string]string      `json:"properties,omitempty"`
}

// Create makes a table with no snapshot.
func (c *Client) Create(ctx context.Context, definition Definition) (*Table, error) {
	return c.table(ctx, http.MethodPost, "{namespace}/tables", definition.Name, definition)
}

func (c *Client) table(ctx context.Context, method, path, name string, body any) (*Table, error) {
	found, err := c.configure(ctx)
	if err != nil {
		return nil, err
	}
	table := &Table{Name: name}
	if err := c.call(ctx, method, path, body, table); err != nil {
		return nil, err
	}
	all := found.properties()
	maps.Copy(all, table.Config)
	table.Config = all
	return table, table.complete(name)
}

// Rename gives a table another name in the namespace.
func (c *Client) Rename(ctx context.Context, table, name string) error {
	return c.call(ctx, http.MethodPost, "tables/rename", map[string]identifier{"source": c.identify(table), "destination": c.identify(name)}, nil)
}

// Drop drops a table and, with purge, has the catalog delete its files.
func (c *Client) Drop(ctx context.Context, table string, purge bool) error {
	path := tablePath(table)
	if purge {
		path += "?purgeRequested=true"
	}
	return c.call(ctx, http.MethodDelete, path, nil, nil)
}
