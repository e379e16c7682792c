package ask

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"lookback/app/browse"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/progress"
	"lookback/engines/say"
	"lookback/preview/duck"
	"lookback/preview/query"
	"lookback/preview/readfile"
)

// lender finds the tables that one statement names, and keeps account of what they were.
type lender struct {
	*Session
	question Question
	// now is one moment for all tables, from which an age counts.
	now   time.Time
	about About
	// lent has the ids of the session's copies that were used.
	lent []string
	// listing is the project's tables, once a name has been looked for among them.
	listing *browse.TableList
}

func (l *lender) lend(ctx context.Context, name string, wanted query.Wanted) (query.Table, error) {
	table, err := l.find(ctx, name)
	if err != nil {
		return query.Table{}, err
	}
	if table.IsFile() {
		return l.lendFile(ctx, table, wanted)
	}
	table.Snapshot = cmp.Or(table.Snapshot, l.at())
	view, err := l.open(ctx, table.Side, nil)
	if err != nil {
		return query.Table{}, err
	}
	defer view.Close()
	l.tell(table, describe(view), view.Notes)

	if !view.OnDisk() {
		wanted = query.Everything // they are all fetched anyway, and the next statement may want others
	}
	id := fmt.Sprint(view.Table, view.Record().HistoryID, view.SnapshotID, view.Columns, wanted.Positions(view.Columns))
	if table.Snapshot == "" && !view.OnDisk() {
		id = engines.NewID() // a server's live data may be written while it is read
	}
	return l.copy(id, func(work *duck.Work) (query.Table, error) {
		rows, err := view.Bag(ctx, work)
		if err != nil {
			return query.Table{}, err
		}
		progress.Report(ctx, say.Text("Reading %s", view.Table), 0, 0)
		return query.Copy(ctx, work, rows, wanted)
	})
}

func (l *lender) at() string {
	if age, isAge := naming.Age(l.question.At); isAge {
		return l.now.Add(-age).Format(time.RFC3339Nano)
	}
	return l.question.At
}

func (l *lender) lendFile(ctx context.Context, table Named, wanted query.Wanted) (query.Table, error) {
	return l.copy(engines.NewID(), func(work *duck.Work) (query.Table, error) {
		file, err := readfile.Read(ctx, work, readfile.Request{Path: table.Path, Options: l.question.Read})
		if err != nil {
			return query.Table{}, err
		}
		l.tell(table, browse.Side{Path: table.Path, Rows: file.Rows}, file.Notes)
		copied, err := query.Copy(ctx, work, file.Relation, wanted)
		return copied, file.Verify(ctx, work, err)
	})
}

func (l *lender) copy(id string, read func(*duck.Work) (query.Table, error)) (query.Table, error) {
	l.lent = append(l.lent, id)
	if copied, found := l.copies[id]; found {
		return copied.Table, nil
	}
	work, err := l.Workspace.DB.Begin()
	if err != nil {
		return query.Table{}, err
	}
	table, err := read(work)
	if err != nil {
		work.Close()
		return table, err
	}
	l.copies[id] = tableCopy{Table: table, work: work}
	return table, nil
}

func (l *lender) tell(table Named, side browse.Side, notes []say.Sentence) {
	side.Name = table.Name
	l.about.Sides = append(l.about.Sides, side)
	for _, note := range notes {
		l.about.Notes = append(l.about.Notes, say.Join(": ", say.Verbatim(table.Name), note))
	}
}

// find looks among the tables that were named, and then among the project's.
func (l *lender) find(ctx context.Context, name string) (Named, error) {
	tables, wanted := l.question.Tables, Named{Name: name}
	if table, found := lists.Find(tables, wanted.hasNameOf); found {
		return table, nil
	}
	if project := l.question.Project; project != "" {
		if l.listing == nil {
			listed, err := l.Browse.Tables(ctx, project)
			if err != nil {
				return Named{}, err
			}
			l.listing = &listed
		}
		tables = slices.Clone(tables)
		for _, table := range l.listing.Tables {
			tables = append(tables, Named{Name: table.Name, Side: Side{Table: naming.TableRef{Project: project, Name: table.Name}}})
		}
	}
	names := func(tables []Named) say.Sentence {
		return say.Verbatim(say.QuoteList(lists.Map(tables, func(table Named) string { return table.Name }), 10))
	}
	switch alike := lists.Where(tables, wanted.hasNameOf); {
	case len(alike) == 1:
		return alike[0], nil
	case len(alike) > 1:
		return Named{}, errs.New(errs.BadInput, "SQL does not tell %s apart; add the one that you mean as a table with another name", names(alike))
	case len(tables) == 0:
		return Named{}, query.NoSuchName{Reason: errs.New(errs.NotFound, "the statement reads %q, and was given no table; name a snapshot or a file as that table", name)}
	}
	return Named{}, query.NoSuchName{Reason: errs.New(errs.NotFound, "the statement reads %q, which is none of its tables; use one of %s, or add it", name, names(tables))}
}
