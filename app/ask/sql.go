package ask

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"lookback/app/browse"
	"lookback/app/files"
	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/engines/errs"
	"lookback/preview/duck"
	"lookback/preview/query"
)

// MaxStatementBytes is the length of the longest statement.
const MaxStatementBytes = query.MaxStatementBytes

// Named is a side, and what a statement calls it.
type Named struct {
	Name string
	Side
}

// Question is a statement, and the tables that it may read.
type Question struct {
	Statement string
	Tables    []Named
	// Project, if set, lends each of its tables under its own name.
	Project string
	// At is the snapshot of each table that names none, or an age such as 12h. Empty means the live data.
	At string
	// Read applies to the tables that are files.
	Read files.ReadOptions
	// TimeLimit and DiskLimit, in bytes, are for a caller that nobody watches. Zero means none.
	TimeLimit time.Duration
	DiskLimit int64
}

// ParseNamed reads each NAME=SIDE, with ParseSide or ParseTable.
func ParseNamed(ctx context.Context, texts []string, parse func(context.Context, string) (Side, error)) (tables []Named, err error) {
	for _, text := range texts {
		name, side, _ := strings.Cut(text, "=")
		if strings.TrimSpace(name) == "" || side == "" {
			return nil, errs.New(errs.BadInput, "cannot read the table %q; write NAME=SIDE, as in old=demo/orders@current~1", text)
		}
		table := Named{Name: strings.TrimSpace(name)}
		if table.Side, err = parse(ctx, side); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

// SQL answers one question.
func (s *Service) SQL(ctx context.Context, question Question) (*Answer, error) {
	session := s.NewSession()
	defer session.Close()
	return session.SQL(ctx, question)
}

// Session answers one question after another, and reads a snapshot once for all of them that use it in a row.
type Session struct {
	*Service
	mu     sync.Mutex
	copies map[string]tableCopy
}

type tableCopy struct {
	query.Table
	work *duck.Work
}

// NewSession starts a Session, which must be closed.
func (s *Service) NewSession() *Session { return &Session{Service: s, copies: map[string]tableCopy{}} }

// Close frees the session's copies. Its answers outlive it.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepOnly(nil)
}

func (s *Session) keepOnly(wanted []string) {
	for id, copied := range s.copies {
		if !slices.Contains(wanted, id) {
			copied.work.Close()
			delete(s.copies, id)
		}
	}
}

// SQL answers a question. Only the tables that the statement names are read.
func (s *Session) SQL(ctx context.Context, question Question) (*Answer, error) {
	if err := question.checkNames(); err != nil {
		return nil, err
	}
	if question.TimeLimit == 0 {
		return s.answer(ctx, question)
	}
	limited, cancel := context.WithTimeout(ctx, question.TimeLimit)
	defer cancel()
	answer, err := s.answer(limited, question)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = errs.New(errs.BadInput, "the statement was stopped at its time limit of %s; make it simpler, or allow it more time", question.TimeLimit)
	}
	return answer, err
}

func (q Question) checkNames() error {
	for i, table := range q.Tables {
		if err := naming.Check(table.Name); err != nil {
			return err
		}
		if slices.ContainsFunc(q.Tables[:i], table.hasNameOf) {
			return errs.New(errs.BadInput, "two tables are named %q, and SQL does not tell letter case apart; rename one", table.Name)
		}
	}
	return nil
}

func (n Named) hasNameOf(other Named) bool { return strings.EqualFold(n.Name, other.Name) }

func (s *Session) answer(ctx context.Context, question Question) (*Answer, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	answer, err := s.run(ctx, question, false)
	if errors.Is(err, query.ErrMoreColumns) {
		return s.run(ctx, question, true)
	}
	return answer, err
}

func (s *Session) run(ctx context.Context, question Question, allColumns bool) (*Answer, error) {
	work, err := s.Workspace.DB.Begin()
	if err != nil {
		return nil, err
	}
	lender := &lender{Session: s, question: question, now: s.Workspace.Now(), about: About{Sides: []browse.Side{}}}
	rows, err := query.Run(ctx, work, query.Request{
		Statement:  question.Statement,
		Find:       func(name string, wanted query.Wanted) (query.Table, error) { return lender.lend(ctx, name, wanted) },
		AllColumns: allColumns,
		DiskLimit:  question.DiskLimit,
	})
	if err != nil {
		work.Close()
		return nil, err
	}
	s.keepOnly(lender.lent)
	answer := &Answer{About: lender.about, work: work, rows: rows.Relation, files: question.files()}
	answer.Columns, answer.TotalRows = rows.Columns, rows.Count
	answer.Freshness = stalest(answer.Sides)
	answer.Notes = lists.OrEmpty(answer.Notes)
	return answer, nil
}

func (q Question) files() []string {
	return lists.Map(lists.Where(q.Tables, Named.IsFile), func(table Named) string { return table.Path })
}
