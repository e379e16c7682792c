package projects

import (
	"context"
	"slices"

	"lookback/app/audit"
	"lookback/app/history"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/catalog"
	"lookback/engines/errs"
	"lookback/engines/say"
)

// RemovedProject is the result of Remove.
type RemovedProject struct {
	Removed string `json:"removed"`
	// Notes say what it left unfinished.
	Notes []say.Sentence `json:"notes"`
}

// RemovalWarnings says what removing a project would leave unfinished. It asks no server.
func (s *Service) RemovalWarnings(ctx context.Context, name string) ([]say.Sentence, error) {
	return catalog.Read(ctx, s.Workspace.Catalog, func(tx *catalog.Tx) []say.Sentence { return removalWarnings(tx, name) })
}

func removalWarnings(tx *catalog.Tx, project string) (warnings []say.Sentence) {
	for _, intent := range tx.UnsettledIn(project) {
		warnings = append(warnings, say.Text("The outcome of a change to table %s (%s) is unknown, and without the project it stays unknown for good.",
			intent.Entry.Table, intent.Entry.Action))
	}
	for _, table := range tx.Tables(project) {
		if table.RaisedFrom != nil {
			warnings = append(warnings, say.Text("A hold raised the retention of table %q on the server, and without the project it stays raised.", table.Name))
		}
	}
	return warnings
}

// Remove forgets a project. Nothing on a server is touched, but local tables and copies are deleted,
// so a project that has any, or has something unfinished, needs its name as confirmation.
func (s *Service) Remove(ctx context.Context, name, confirm string) (RemovedProject, error) {
	w := s.Workspace
	var project catalog.Project
	var warnings []say.Sentence
	err := w.Catalog.Update(ctx, func(tx *catalog.Tx) (err error) {
		project, err = workspace.FindProject(tx, name)
		if err != nil {
			return err
		}
		if err := s.checkRemovable(tx, project); err != nil {
			return err
		}
		warnings = removalWarnings(tx, name)
		if err := checkRemovalConfirmed(tx, name, confirm, warnings); err != nil {
			return err
		}
		w.Audit.GiveUp(tx, name)
		tx.DeleteProject(name)
		w.Audit.Done(tx, w.Audit.NewEntry(ctx, audit.ActionRemoveProject, project, ""), say.Join(" ", warnings...))
		return nil
	})
	if err != nil {
		return RemovedProject{}, err
	}
	w.Links.Drop(project)
	w.Links.Passwords.Forget(source.ServerLogin(project), source.CatalogLogin(project))
	if project.Watch.Webhook {
		w.Secrets.Forget(project.WebhookSecret())
	}
	_, _ = w.RemoveUnusedFiles(ctx) // what stays is freed by the next cleanup or check
	return RemovedProject{Removed: name, Notes: lists.OrEmpty(warnings)}, nil
}

func (s *Service) checkRemovable(tx *catalog.Tx, project catalog.Project) error {
	if project.Name == naming.LocalProject {
		return errs.New(errs.BadInput, "project %q always exists and cannot be removed", project.Name)
	}
	for _, intent := range tx.UnsettledIn(project.Name) {
		if s.Workspace.Catalog.IsTableLocked(project.Name, intent.Table.Name) {
			return errs.New(errs.Busy, "another change to table %q is still running; try again when it has finished", intent.Table.Name)
		}
	}
	return s.Guard.Admit(audit.ActionRemoveProject, project)
}

func checkRemovalConfirmed(tx *catalog.Tx, project, confirm string, warnings []say.Sentence) error {
	hasCopies := func(table catalog.Table) bool { return len(history.Copies(tx, table)) > 0 }
	switch {
	case confirm != "":
		return naming.CheckConfirmation(confirm, project)
	case len(warnings) > 0:
		return errs.New(errs.ConfirmationRequired,
			"%s\nRemoving project %q deletes its tables, copies and holds from this computer for good; confirm with its name", say.Join("\n", warnings...), project)
	case len(tx.LocalTables(project)) > 0, slices.ContainsFunc(tx.Tables(project), hasCopies):
		return errs.New(errs.ConfirmationRequired,
			"removing project %q deletes its tables, copies and holds from this computer for good; confirm with its name", project)
	}
	return nil
}
