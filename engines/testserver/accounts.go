package testserver

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"testing"

	"lookback/engines"
	"lookback/engines/sqlwire"
)

// Account is an ordinary user of one database, with the server's password and a default role of its own.
type Account struct {
	User, Role string
	// URL is the project's, as this user.
	URL string
}

// grants lists what docs/engines.md asks for, each as it is written after GRANT.
func (d *Database) grants() []string {
	if d.Server.engine == Databend {
		on := " ON " + d.Name + ".*"
		return []string{"SELECT" + on, "INSERT" + on, "DELETE" + on, "ALTER" + on, "CREATE" + on, "DROP" + on, "SELECT ON system.settings", "SUPER ON *.*"}
	}
	on := " ON ALL TABLES IN DATABASE " + d.Name
	return []string{"USAGE ON CATALOG " + d.catalog, "SELECT" + on, "ALTER" + on, "DROP" + on, "INSERT" + on, "DELETE" + on, "CREATE TABLE ON DATABASE " + d.Name}
}

// AccountWithout makes an account that has every grant but those that start with one of these texts,
// such as ALTER, SUPER or SELECT ON system.settings.
func (d *Database) AccountWithout(t testing.TB, lacking ...string) Account {
	t.Helper()
	user := "steward_" + engines.NewID()[:12]
	address, _ := url.Parse(cmp.Or(d.Steward.URL, d.URL))
	address.User = url.User(user)
	account := Account{User: user, Role: user + "_role", URL: address.String()}
	d.create(t, account, slices.DeleteFunc(d.grants(), func(grant string) bool {
		return slices.ContainsFunc(lacking, func(start string) bool { return strings.HasPrefix(grant, start) })
	}))
	return account
}

// ReaderURL reaches the database with an account that may only read its tables.
func (d *Database) ReaderURL() string { return d.reader() }

func (d *Database) create(t testing.TB, account Account, grants []string) {
	t.Helper()
	d.Exec(t, "CREATE ROLE "+account.Role)
	for _, grant := range grants {
		d.Exec(t, "GRANT "+grant+" TO ROLE "+account.Role)
	}
	create := "CREATE USER " + account.User + " IDENTIFIED BY " + sqlwire.String(d.Server.Password)
	if d.Server.engine == Databend {
		d.Exec(t, create+" WITH DEFAULT_ROLE = '"+account.Role+"'", "GRANT ROLE "+account.Role+" TO "+account.User)
	} else {
		d.Exec(t, create+" DEFAULT ROLE "+account.Role)
	}
	if d.Server.Real {
		t.Cleanup(func() { d.Exec(t, "DROP USER "+account.User, "DROP ROLE "+account.Role) })
	}
}
