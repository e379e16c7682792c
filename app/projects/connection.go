package projects

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"lookback/app/audit"
	"lookback/app/lists"
	"lookback/catalog"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// ConnectionTest is a connection that worked.
type ConnectionTest struct {
	Version string         `json:"version"`
	Notes   []say.Sentence `json:"notes"`
	// unable has the notes that name a grant without which the account can only look.
	unable []say.Sentence
}

// TestConnection tries a connection and saves nothing. What the request leaves out is taken from the project of
// that name, if there is one. It fails for an account that could look but not repair, which a project may still use.
func (s *Service) TestConnection(ctx context.Context, request Request) (ConnectionTest, error) {
	project, err := s.Workspace.Project(ctx, request.Name)
	if err != nil && request.Connection == nil {
		return ConnectionTest{}, err
	}
	project.Name = request.Name
	project.Connection = cmp.Or(request.Connection, project.Connection)
	request.SkipTest = false
	test, err := s.probe(ctx, project, request)
	if err == nil && len(test.unable) > 0 {
		err = errs.New(errs.AccessDenied, "the connection works, but the account could not do the job:\n%s", say.Join("\n", test.unable...))
	}
	return test, err
}

// InReach is false for a project whose server does not answer.
func (s *Service) InReach(ctx context.Context, project catalog.Project) bool {
	if project.Connection == nil {
		return true
	}
	server := *project.Connection
	server.Catalog = "" // only changes in place need it
	project.Connection = &server
	_, err := s.probe(ctx, project, Request{})
	return !errs.Is(err, errs.EngineUnreachable)
}

// probe tries a project's connection on an engine of its own.
func (s *Service) probe(ctx context.Context, project catalog.Project, request Request) (ConnectionTest, error) {
	if project.Connection == nil {
		return ConnectionTest{}, noServer(project)
	}
	if request.CatalogPassword != nil && project.Connection.Catalog == "" {
		return ConnectionTest{}, errs.New(errs.BadInput, "the project names no catalog, so it takes no password for one; give the catalog's address too")
	}
	passwords, err := s.passwords(project, request)
	if err != nil {
		return ConnectionTest{}, err
	}
	engine, err := s.Workspace.Links.NewEngine(project, passwords)
	if err != nil {
		return ConnectionTest{}, err
	}
	defer engine.Close()
	prober, canProbe := engine.(engines.Prober)
	if !canProbe || request.SkipTest {
		return ConnectionTest{}, nil
	}
	server, err := prober.Probe(ctx)
	return describeServer(server), err
}

func noServer(project catalog.Project) error {
	return errs.New(errs.Unsupported, "project %q is not on a server, so it has no connection", project.Name)
}

// describeServer words what a server and an account cannot do.
func describeServer(server engines.Server) ConnectionTest {
	test := ConnectionTest{Version: server.Version, Notes: lists.OrEmpty(server.Notes)}
	for _, missing := range server.Missing {
		note := say.Text("The account cannot %s; ask the server's administrator to GRANT %s.", missing.Job, missing.Grant)
		test.Notes = append(test.Notes, note)
		if !missing.Optional {
			test.unable = append(test.unable, note)
		}
	}
	return test
}

// connect gives a project the request's connection once that works, and puts the password where it belongs.
func (s *Service) connect(ctx context.Context, project *catalog.Project, request Request) (notes []say.Sentence, err error) {
	if request.Connection == nil {
		return nil, nil
	}
	project.Connection, err = cleanConnection(*request.Connection)
	if err != nil {
		return nil, err
	}
	test, err := s.probe(ctx, *project, request)
	if err != nil {
		return nil, err
	}
	return append(test.Notes, s.keepPasswords(project, request)...), nil
}

// cleanConnection makes a connection that means the same from any working folder.
func cleanConnection(connection engines.Connection) (_ *engines.Connection, err error) {
	if connection.ConnectTimeout < 0 || connection.QueryTimeout < 0 {
		return nil, errs.New(errs.BadInput, "a timeout cannot be negative; give one such as 10s")
	}
	connection.Catalog = strings.TrimSpace(connection.Catalog)
	if connection.CAFile != "" {
		connection.CAFile, err = filepath.Abs(connection.CAFile)
	}
	return &connection, err
}

// EditConnection gives a project a new connection or password, once that works.
func (s *Service) EditConnection(ctx context.Context, request Request) (Project, error) {
	edited, err := s.Workspace.Project(ctx, request.Name)
	if err != nil {
		return Project{}, err
	}
	if edited.Connection == nil {
		return Project{}, noServer(edited)
	}
	request.Connection = cmp.Or(request.Connection, edited.Connection)
	notes, err := s.connect(ctx, &edited, request)
	if err != nil {
		return Project{}, err
	}
	project, err := s.Edit(ctx, request.Name, audit.ActionEditConnection, func(record *catalog.Project) (say.Sentence, error) {
		// The nightly run was agreed to for the tables that the old address had.
		record.Nightly = record.Nightly && record.Connection.URL == edited.Connection.URL
		record.Connection = edited.Connection
		record.Password = edited.Password
		record.CatalogPassword = edited.CatalogPassword
		record.Edits = edited.Edits
		return say.Verbatim(strings.TrimSpace(edited.Connection.URL + " " + edited.Connection.Catalog)), nil
	})
	s.Workspace.Links.Drop(edited)
	project.Notes = notes
	return project, err
}
