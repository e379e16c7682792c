package source

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"lookback/catalog"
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
	// Ask, if set, is asked for a password that is needed and is nowhere else.
	Ask func(project string) (string, error)

	// typed has the passwords that were given since this process started, by edition.
	typed sync.Map
}

// edition makes a typed password hold until the project's connection is next edited, by this process or another.
type edition struct {
	projectID string
	edits     int
}

func editionOf(project catalog.Project) edition {
	return edition{projectID: project.ID, edits: project.Edits}
}

var notInVariableName = regexp.MustCompile(`[^A-Z0-9]`)

// PasswordVariable is the environment variable that can hold a project's password.
func PasswordVariable(project string) string { return Variable("PASSWORD", project) }

// Variable is the environment variable that can hold one of a project's secrets.
func Variable(secret, project string) string {
	return "LOOKBACK_" + secret + "_" + notInVariableName.ReplaceAllString(strings.ToUpper(project), "_")
}

// Find takes the first of: what was typed, the environment, the keyring, and asking.
func (p *Passwords) Find(project catalog.Project) (string, error) {
	if project.Connection == nil {
		return "", nil
	}
	if typed, found := p.typed.Load(editionOf(project)); found {
		return typed.(string), nil
	}
	password, isSet := os.LookupEnv(PasswordVariable(project.Name))
	if isSet || project.Password == "" {
		return password, nil
	}
	if saved, found := p.inKeyring(project); found {
		return saved, nil
	}
	if p.Ask == nil {
		return "", nil // the server's refusal will say what to do
	}
	password, err := p.Ask(project.Name)
	if err == nil {
		p.typed.Store(editionOf(project), password)
	}
	return password, err
}

// MayAsk is whether Find may have to ask a person.
func (p *Passwords) MayAsk(project catalog.Project) bool {
	_, isTyped := p.typed.Load(editionOf(project))
	_, isSet := os.LookupEnv(PasswordVariable(project.Name))
	if isTyped || isSet || project.Password == "" || p.Ask == nil {
		return false
	}
	_, isSaved := p.inKeyring(project)
	return !isSaved
}

func (p *Passwords) inKeyring(project catalog.Project) (password string, found bool) {
	if project.Password != catalog.PasswordInKeyring || p.Keyring == nil {
		return "", false
	}
	password, err := p.Keyring.Get(project.ID)
	return password, err == nil
}

// renew takes up the keyring's password, if that is not the one which was refused.
func (p *Passwords) renew(project catalog.Project, refused string) bool {
	if os.Getenv(PasswordVariable(project.Name)) != "" {
		return false
	}
	saved, found := p.inKeyring(project)
	if !found || saved == refused {
		return false
	}
	p.typed.Store(editionOf(project), saved)
	return true
}

// Save keeps a password for this process, and in the keyring if it can. It says where the next process finds it.
func (p *Passwords) Save(project catalog.Project, password string) catalog.PasswordSource {
	p.typed.Store(editionOf(project), password)
	switch {
	case password == "":
		return ""
	case p.Keyring != nil && p.Keyring.Set(project.ID, password) == nil:
		return catalog.PasswordInKeyring
	}
	return catalog.PasswordAsked
}

// Forget takes a removed project's password out of the keyring.
func (p *Passwords) Forget(project catalog.Project) {
	if project.Password == catalog.PasswordInKeyring && p.Keyring != nil {
		_ = p.Keyring.Delete(project.ID) // the project is gone either way
	}
}
