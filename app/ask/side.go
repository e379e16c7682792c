// Package ask answers questions that span tables and files: how any two differ, and what a SQL statement gives.
package ask

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"lookback/app/browse"
	"lookback/app/files"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/app/source"
	"lookback/app/workspace"
	"lookback/engines"
	"lookback/engines/errs"
)

// Service reads a workspace's tables, and the files that it is given. It changes nothing.
type Service struct {
	Workspace *workspace.Workspace
	Browse    *browse.Service
	Files     *files.Service

	// turn is held by the one statement that runs, so that the memory limit holds for all of them.
	turn chan struct{}
}

// New makes a Service.
func New(w *workspace.Workspace, b *browse.Service, f *files.Service) *Service {
	return &Service{Workspace: w, Browse: b, Files: f, turn: make(chan struct{}, 1)}
}

// Side is a file, or else a table at a snapshot.
type Side struct {
	Path  string
	Table naming.TableRef
	// Snapshot is empty for the live data.
	Snapshot string

	// typed is the text that was taken for a table because no such file is there.
	typed string
}

// IsFile is whether the side is a file.
func (s Side) IsFile() bool { return s.Path != "" }

// ParseSide reads a file's path, or else TABLE or TABLE@SNAP.
func (s *Service) ParseSide(ctx context.Context, text string) (Side, error) {
	info, err := os.Stat(text)
	if err == nil && !info.IsDir() || errors.Is(err, os.ErrPermission) {
		return Side{Path: text}, nil
	}
	isFolder := err == nil
	side, err := s.ParseTable(ctx, text)
	if err != nil {
		return side, err
	}
	if isFolder && !s.knows(ctx, side.Table) {
		return Side{Path: text}, nil
	}
	side.typed = text
	return side, nil
}

// ParseTable reads TABLE or TABLE@SNAP, for a caller that may not read this computer's files.
func (s *Service) ParseTable(ctx context.Context, text string) (Side, error) {
	// A table's name may have an @ too, so the longest one that is known wins.
	end := len(text)
	for {
		table, err := s.Workspace.ParseTable(ctx, text[:end])
		if err != nil {
			return Side{}, err
		}
		if at := strings.LastIndex(text[:end], "@"); at > 0 && !s.knows(ctx, table) {
			end = at
			continue
		}
		snapshot, named := strings.CutPrefix(text[end:], "@")
		if named && snapshot == "" {
			// An unset variable in a script must not turn into the live data.
			return Side{}, errs.New(errs.BadInput, "no snapshot follows the @ in %q; give an id, a label, current~1, or a date", text)
		}
		return Side{Table: table, Snapshot: snapshot}, nil
	}
}

func (s *Service) knows(ctx context.Context, table naming.TableRef) bool {
	_, known, _ := s.Workspace.FindRecord(ctx, table.Project, table.Name) // opening it meets any error again
	return known
}

func (s *Service) open(ctx context.Context, side Side, filters []engines.Filter) (*browse.View, error) {
	view, err := s.Browse.OpenView(ctx, browse.ViewRequest{Table: side.Table, Snapshot: side.Snapshot, Filters: filters})
	return view, s.orNoFile(ctx, side, err)
}

// orNoFile says of a side that is not there that it is no file either, since a mistyped path is as likely.
func (s *Service) orNoFile(ctx context.Context, side Side, err error) error {
	switch {
	case side.typed == "" || !errs.Is(err, errs.NotFound) || s.knows(ctx, side.Table):
		return err
	case filepath.IsAbs(side.typed) || strings.HasPrefix(side.typed, "."):
		return errs.New(errs.NotFound, "there is no file %q; check its name", side.typed)
	}
	return errs.New(errs.NotFound, "there is no file %q, and %w", side.typed, err)
}

func describe(view *browse.View) browse.Side {
	return browse.Side{Table: view.Table, Snapshot: view.Snapshot, Freshness: view.Freshness, Rows: view.TotalRows}
}

// stalest is the freshness of a result that is made from these sides.
func stalest(sides []browse.Side) source.Freshness {
	offline, _ := lists.Find(sides, func(side browse.Side) bool { return side.Offline })
	return offline.Freshness
}
