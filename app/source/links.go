package source

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
)

// unreachableFor is how long reads answer from the catalog after a server kept them waiting in vain.
const unreachableFor = 10 * time.Second

// Links keeps this process's connections, one for each project. It is safe for concurrent use.
type Links struct {
	Catalog   *catalog.Catalog
	Passwords *Passwords
	// NewEngine makes a project's engine. It must not connect yet.
	NewEngine func(project catalog.Project, passwords engines.Passwords) (engines.Engine, error)

	mu        sync.Mutex
	byProject map[string]*link
	// retired are links that newer ones replaced. Work that began on one ends on it, so they stay open until Close.
	retired []*link
}

// link is the way to one project's engine.
type link struct {
	engine engines.Engine
	// settings and password are what it was made with.
	settings settings
	password string

	mu        sync.Mutex
	downUntil time.Time
	downCause error
}

// settings changes whenever any process edits a project's connection or password.
type settings struct {
	connection engines.Connection
	edits      int
}

func settingsOf(project catalog.Project) settings {
	if project.Connection == nil {
		return settings{}
	}
	return settings{connection: *project.Connection, edits: project.Edits}
}

// note keeps a slow failure to connect in mind, so that each view does not wait for its own.
func (l *link) note(err error, waited time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.downUntil = time.Time{}
	if errs.Is(err, errs.EngineUnreachable) && waited > time.Second {
		l.downUntil = time.Now().Add(unreachableFor)
		l.downCause = err
	}
}

func (l *link) knownDown() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().Before(l.downUntil) {
		return l.downCause
	}
	return nil
}

func (l *Links) link(project catalog.Project) (*link, error) {
	wanted := settingsOf(project)
	l.mu.Lock()
	known := l.byProject[project.ID]
	l.mu.Unlock()
	if known != nil && known.settings == wanted {
		return known, nil
	}

	// A person may be asked for the password, so no lock is held meanwhile.
	passwords, err := l.Passwords.Find(project)
	if err != nil {
		return nil, err
	}
	engine, err := l.NewEngine(project, passwords)
	if err != nil {
		return nil, err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	other := l.byProject[project.ID]
	if other != nil && other.settings == wanted {
		return other, engine.Close()
	}
	l.retire(project)
	if l.byProject == nil {
		l.byProject = map[string]*link{}
	}
	l.byProject[project.ID] = &link{engine: engine, settings: wanted, password: passwords.Server}
	return l.byProject[project.ID], nil
}

// withNewPassword links afresh if the keyring has another password than the one that was refused.
func (l *Links) withNewPassword(project catalog.Project, refused *link) (*link, bool) {
	if !l.Passwords.renew(project, refused.password) {
		return nil, false
	}
	l.Drop(project)
	fresh, err := l.link(project)
	return fresh, err == nil
}

// Drop makes the next use of a project connect afresh.
func (l *Links) Drop(project catalog.Project) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retire(project)
}

func (l *Links) retire(project catalog.Project) {
	if old := l.byProject[project.ID]; old != nil {
		l.retired = append(l.retired, old)
		delete(l.byProject, project.ID)
	}
}

// Close ends every connection.
func (l *Links) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, link := range slices.AppendSeq(l.retired, maps.Values(l.byProject)) {
		err = errors.Join(err, link.engine.Close())
	}
	l.byProject = nil
	l.retired = nil
	return err
}
