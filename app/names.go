package app

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lookback/catalog"
	"lookback/engines"
)

// LocalProject is the project that always exists.
const LocalProject = catalog.LocalProject

const (
	maxNameLength   = 255
	maxReasonLength = 4000
)

// TableRef names a table by its project and its display name.
type TableRef struct {
	Project, Name string
}

// String writes the table as on the command line.
func (r TableRef) String() string {
	if r.Project == LocalProject && !strings.Contains(r.Name, "/") {
		return r.Name
	}
	return r.Project + "/" + r.Name
}

// ParseTable reads name or project/name. A name with a slash in it may stand alone if project local has such a table.
func (a *App) ParseTable(ctx context.Context, text string) (TableRef, error) {
	project, name, qualified := strings.Cut(text, "/")
	if !qualified {
		return TableRef{Project: LocalProject, Name: text}, nil
	}
	return catalog.Read(ctx, a.catalog, func(tx *catalog.Tx) TableRef {
		_, isProject := tx.Project(project)
		if _, isLocal := tx.LocalTable(LocalProject, text); isLocal && !isProject {
			return TableRef{Project: LocalProject, Name: text}
		}
		return TableRef{Project: project, Name: name}
	})
}

// CheckName says why a text cannot name a table or a snapshot, if it cannot.
func CheckName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return engines.Errorf(engines.BadInput, "a name cannot be empty; type one")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return engines.Errorf(engines.BadInput, "the name %q has a control character or is not UTF-8; use printable text", name)
	case utf8.RuneCountInString(name) > maxNameLength:
		return engines.Errorf(engines.BadInput, "a name can have up to %d characters; shorten it", maxNameLength)
	}
	return nil
}

// CheckProjectName says why a text cannot name a project, if it cannot.
func CheckProjectName(name string) error {
	if strings.Contains(name, "/") {
		return engines.Errorf(engines.BadInput, "a project's name cannot have a slash, which separates it from a table's; leave it out")
	}
	return CheckName(name)
}

// cleanFolder writes a folder as a/b, with no empty parts.
func cleanFolder(folder string) (string, error) {
	parts := strings.Split(folder, "/")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	if folder = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/"); folder == "" {
		return "", nil
	}
	return folder, CheckName(folder)
}

// checkConfirmation holds a person to typing the name exactly.
func checkConfirmation(typed, name string) error {
	switch typed {
	case name:
		return nil
	case "":
		return engines.Errorf(engines.ConfirmationRequired, "this needs confirming, and nothing was changed; confirm with the name %q", name)
	}
	return engines.Errorf(engines.ConfirmationRequired, "%q is not the name, so nothing was changed; confirm with %q, exactly", typed, name)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
