package source

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"lookback/catalog"
	"lookback/engines"
)

// Keyring keeps passwords outside the workspace.
type Keyring interface {
	Get(account string) (string, error)
	Set(account, password string) error
	Delete(account string) error
}

// Passwords finds and saves the passwords of projects. None reaches the catalog.
type Passwords struct {
	// Keyring is nil where there is none.
	Keyring Keyring
	// Ask, if set, is asked for a server's password that is needed and is nowhere else.
	Ask func(project string) (string, error)

	// typed has the passwords that were given since this process started, by edition.
	typed sync.Map
}

// edition makes a typed password hold until the project's connection is next edited, by this process or another.
type edition struct {
	account string
	edits   int
}

// Login says where one of a project's passwords is to be had.
type Login struct {
	edition
	// Variable is the environment variable that can hold it.
	Variable string
	source   catalog.PasswordSource
}

// ServerLogin is for a project's own password.
func ServerLogin(project catalog.Project) Login {
	return Login{edition{project.ID, project.Edits}, PasswordVariable(project.Name), project.Password}
}

// CatalogLogin is for that of the Iceberg catalog behind its server.
func CatalogLogin(project catalog.Project) Login {
	return Login{edition{project.ID + "-catalog", project.Edits}, CatalogPasswordVariable(project.Name), project.CatalogPassword}
}

var notInVariableName = regexp.MustCompile(`[^A-Z0-9]`)

// PasswordVariable is the environment variable that can hold a project's password.
func PasswordVariable(project string) string { return Variable("PASSWORD", project) }

// CatalogPasswordVariable is the same for the Iceberg catalog behind its server.
func CatalogPasswordVariable(project string) string { return Variable("CATALOG_PASSWORD", project) }

// Variable is the environment variable that can hold one of a project's secrets.
func Variable(secret, project string) string {
	return "LOOKBACK_" + secret + "_" + notInVariableName.ReplaceAllString(strings.ToUpper(project), "_")
}

// Find gives a project's passwords. Only the server's is asked for, since reading needs no other.
func (p *Passwords) Find(project catalog.Project) (passwords engines.Passwords, err error) {
	if project.Connection == nil {
		return passwords, nil
	}
	passwords.Catalog, _ = p.Known(CatalogLogin(project))
	var known bool
	if passwords.Server, known = p.Known(ServerLogin(project)); known || p.Ask == nil {
		return passwords, nil // the server's refusal will say what to do
	}
	if passwords.Server, err = p.Ask(project.Name); err == nil {
		p.typed.Store(ServerLogin(project).edition, passwords.Server)
	}
	return passwords, err
}

// Known takes the first of: what was typed, the environment and the keyring.
func (p *Passwords) Known(login Login) (password string, known bool) {
	if typed, found := p.typed.Load(login.edition); found {
		return typed.(string), true
	}
	if password, isSet := os.LookupEnv(login.Variable); isSet || login.source == "" {
		return password, true
	}
	return p.inKeyring(login)
}

// MayAsk is whether Find may have to ask a person.
func (p *Passwords) MayAsk(project catalog.Project) bool {
	_, known := p.Known(ServerLogin(project))
	return !known && p.Ask != nil
}

func (p *Passwords) inKeyring(login Login) (password string, found bool) {
	if login.source != catalog.PasswordInKeyring || p.Keyring == nil {
		return "", false
	}
	password, err := p.Keyring.Get(login.account)
	return password, err == nil
}

// renew takes up the keyring's password, if that is not the one which was refused.
func (p *Passwords) renew(project catalog.Project, refused string) bool {
	login := ServerLogin(project)
	if os.Getenv(login.Variable) != "" {
		return false
	}
	saved, found := p.inKeyring(login)
	if !found || saved == refused {
		return false
	}
	p.typed.Store(login.edition, saved)
	return true
}

// Save keeps a password for this process, and in the keyring if it can. It says where the next process finds it.
// For nil, the password stays what it was before the project's latest edit.
func (p *Passwords) Save(login Login, password *string) catalog.PasswordSource {
	if password == nil {
		if typed, found := p.typed.Load(edition{login.account, login.edits - 1}); found {
			p.typed.Store(login.edition, typed)
		}
		return login.source
	}
	p.typed.Store(login.edition, *password)
	switch {
	case *password == "":
		p.Forget(login)
		return ""
	case p.Keyring != nil && p.Keyring.Set(login.account, *password) == nil:
		return catalog.PasswordInKeyring
	}
	return catalog.PasswordAsked
}

// Forget takes passwords out of the keyring.
func (p *Passwords) Forget(logins ...Login) {
	for _, login := range logins {
		if login.source == catalog.PasswordInKeyring && p.Keyring != nil {
			_ = p.Keyring.Delete(login.account) // nothing looks for it any more
		}
	}
}
