package project

import (
	"context"
	"strings"

	"lookback/app/naming"
	"lookback/app/projects"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/gui/desk"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// Connect offers to add a project on a server.
func Connect(d *desk.Desk) { askConnection(d, nil) }

// NewLocal offers to add a project on this computer.
func NewLocal(d *desk.Desk) {
	name := projectName("")
	dialog := d.Dialog(words.T("New local project"), parts.Narrow, name.Row)
	dialog.Ask(words.T("Create"), func() {
		if parts.Valid(name) {
			saveProject(d, dialog, name, d.App.Projects.Add, projects.Request{Name: name.Text})
		}
	}, name.Entry)
	dialog.Open(name.Entry)
}

func projectName(name string) *parts.Field {
	return parts.NewField(words.T("Project name"), parts.NewEntry(words.T("For example: prod"), name), desk.Checked(naming.CheckProject))
}

func saveProject(d *desk.Desk, dialog *parts.Dialog, name *parts.Field, save func(context.Context, projects.Request) (projects.Project, error), request projects.Request, handlers ...func(projects.Project, error) bool) {
	work := func(ctx context.Context) (projects.Project, error) { return save(ctx, request) }
	desk.Submit(d, dialog, words.T("Saving"), work, func(project projects.Project) {
		d.OpenProject(project.Name)
		d.Tell(look.Accent, words.Sentences(project.Notes...))
	}, append(handlers, desk.Beside[projects.Project](dialog, name, errs.AlreadyExists))...)
}

// askConnection edits the connection of a project, or of a new one for nil.
func askConnection(d *desk.Desk, project *projects.Project) {
	title, verb, save, passwordHint := words.T("Connect to a server"), words.T("Connect"), d.App.Projects.Add, words.T("Kept in the system's keyring, if there is one")
	name, was := projectName(""), engines.Connection{}
	if project != nil {
		title, verb, save, passwordHint = words.T("Connection of %s", project.Name), words.T("Save"), d.App.Projects.EditConnection, words.T("Leave empty to keep the password")
		name, was = projectName(project.Name), *project.Connection
		name.Disable()
	}
	address := parts.NewField(words.T("Address"), parts.NewEntry("", was.URL), func(text string) string {
		if strings.TrimSpace(text) == "" {
			return words.T("Write the server's address in one of the forms below.")
		}
		return ""
	})
	password := parts.NewField(words.T("Password"), parts.NewPassword(passwordHint), nil)
	tls := parts.NewCheck(words.T("Encrypt with TLS, and verify the server's certificate"), was.TLS, nil)
	authority := parts.NewField(words.T("Certificate authority"), parts.NewEntry(words.T("Optional: the path of a PEM file"), was.CAFile), nil)
	forms := parts.Hint(words.T("starrocks://user@host:9030/catalog/database\ndatabend://user@host:3307/database\niceberg+https://host/path?namespace=sales"))
	catalog := parts.NewField(words.T("Iceberg catalog"), parts.NewEntry(words.T("Optional: its address, to revert and mend through it"), was.Catalog), nil)
	catalogPassword := parts.NewField(words.T("Catalog's password"), parts.NewPassword(passwordHint), nil)
	dialog := d.Dialog(title, parts.Medium, name.Row, parts.Lines(address.Row, parts.Labelled("", forms)), password.Row, parts.Labelled("", tls), authority.Row, catalog.Row, catalogPassword.Row)
	isStarRocks := func() bool { return strings.HasPrefix(strings.ToLower(strings.TrimSpace(address.Text)), "starrocks:") }
	offerCatalog := func() {
		parts.SetVisible(catalog.Row, isStarRocks())
		parts.SetVisible(catalogPassword.Row, isStarRocks())
	}
	offerCatalog()
	address.OnEdit = offerCatalog

	request := func() projects.Request {
		connection := was
		connection.URL, connection.TLS, connection.CAFile = strings.TrimSpace(address.Text), tls.Checked, strings.TrimSpace(authority.Text)
		request := projects.Request{Name: name.Text, Connection: &connection}
		if password.Text != "" {
			request.Password = new(password.Text)
		}
		if connection.Catalog = ""; isStarRocks() {
			connection.Catalog = strings.TrimSpace(catalog.Text)
		}
		if connection.Catalog != "" && catalogPassword.Text != "" {
			request.CatalogPassword = new(catalogPassword.Text)
		}
		return request
	}
	testing := new(task.Slot)
	dialog.Extra.Add(parts.NewButton(words.T("Test"), nil, func() {
		if !parts.Valid(address) {
			return
		}
		tried := request()
		work := func(ctx context.Context) (projects.ConnectionTest, error) {
			return d.App.Projects.TestConnection(ctx, tried)
		}
		desk.Prepare(d, dialog, testing, words.T("Connecting"), work, func(test projects.ConnectionTest) {
			dialog.Status.Say(look.Good, words.Join("\n", words.T("It works. The server's version is %s.", test.Version), words.Sentences(test.Notes...)))
		})
	}))
	dialog.Ask(verb, func() {
		if testing.Drop(); parts.Valid(name, address) {
			saveProject(d, dialog, name, save, request(), desk.Beside[projects.Project](dialog, address, errs.BadInput))
		}
	}, name.Entry, address.Entry, password.Entry, authority.Entry, catalog.Entry, catalogPassword.Entry)
	if project == nil {
		dialog.Open(name.Entry)
	} else {
		dialog.Open(address.Entry)
	}
}
