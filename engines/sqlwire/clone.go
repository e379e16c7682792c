package sqlwire

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/say"
)

const (
	temporaryPrefix = "lookback_tmp_"
	maxNameLength   = 60
)

var (
	temporaryName = regexp.MustCompile(`^` + temporaryPrefix + `[0-9a-f]{32}$`)
	separators    = regexp.MustCompile(`[^a-z0-9]+`)
)

// IsTemporary is whether a table is an unfinished clone.
func IsTemporary(table string) bool { return temporaryName.MatchString(table) }

// Cloner is the part of an engine that makes new tables: under a temporary name, verified, then renamed.
type Cloner struct {
	Pool *Pool
	// Names lists every table and view, unfinished clones included.
	Names func(context.Context) ([]string, error)
	// Quote writes a name, and Qualify a table's whole path.
	Quote, Qualify func(name string) (string, error)
	// RenameTo joins a table to its new name in ALTER TABLE, and DropFiles ends a DROP TABLE that frees storage.
	RenameTo, DropFiles string
	// Settings are in force while the table is made.
	Settings []string
}

// Draft names the table that an operation makes out of sight.
func (Cloner) Draft(operationID string) string { return temporaryPrefix + operationID }

// stagingID stands for an operation in the name of its second unfinished table.
func stagingID(operationID string) string {
	sum := sha256.Sum256([]byte(operationID))
	return hex.EncodeToString(sum[:16])
}

// Clone copies a source, which its snapshot's metadata says has so many rows, to a new table.
func (c Cloner) Clone(ctx context.Context, source Source, rows int64, name string) error {
	if err := c.checkFree(ctx, name); err != nil {
		return err
	}
	operationID := engines.OperationID(ctx)
	err := c.Build(engines.WithOperationID(ctx, operationID), source, rows)
	if err == nil {
		err = c.rename(ctx, c.Draft(operationID), name)
	}
	// While a rename may be under way, dropping the files could empty the renamed table.
	if err != nil && !errs.Is(err, errs.OutcomeUnknown) {
		ctx, cancel := Uncancelled(ctx)
		defer cancel()
		_ = c.Sweep(ctx, operationID) // the caller sweeps again on its next connection
	}
	return err
}

// Rename gives a table a name that no other has.
func (c Cloner) Rename(ctx context.Context, table, name string) error {
	if err := c.checkFree(ctx, name); err != nil {
		return err
	}
	return c.rename(ctx, table, name)
}

func (c Cloner) checkFree(ctx context.Context, name string) error {
	if _, err := c.Quote(name); err != nil {
		return err
	}
	if name == engines.SharedTable {
		return errs.New(errs.ReservedName, "%q is where Lookback keeps a team's state; choose another name", name)
	}
	if IsTemporary(name) {
		return errs.New(errs.BadInput, "%q is the name of an unfinished table; choose another", name)
	}
	names, err := c.Names(ctx)
	if slices.Contains(names, name) {
		return errs.New(errs.AlreadyExists, "the server already has a table %q; choose another name", name)
	}
	return err
}

func (c Cloner) rename(ctx context.Context, table, name string) error {
	qualified, err := c.Qualify(table)
	if err != nil {
		return err
	}
	quoted, _ := c.Quote(name) // checkFree has tried it
	return c.Pool.Commit(ctx, "ALTER TABLE "+qualified+" "+c.RenameTo+" "+quoted, func(ctx context.Context) (bool, error) {
		names, err := c.Names(ctx)
		return slices.Contains(names, name) && !slices.Contains(names, table), err
	})
}

// Build makes the operation's draft from a source that should have so many rows, and verifies it.
func (c Cloner) Build(ctx context.Context, source Source, rows int64) error {
	temporary, err := c.temporary(engines.OperationID(ctx))
	if err != nil {
		return err
	}
	session, err := c.Pool.Session(ctx)
	if err != nil {
		return err
	}
	defer session.Discard()
	if err := session.Set(ctx, c.Settings...); err != nil {
		return err
	}
	if err := session.create(ctx, "CREATE TABLE "+temporary+" AS SELECT * FROM "+source.From); err != nil {
		return err
	}
	copied, err := session.Query(ctx, "SELECT SUM(1) FROM "+temporary)
	if err != nil {
		return err
	}
	if Int(copied.First()) != rows {
		return WrongCount(Int(copied.First()), rows)
	}
	return session.VerifyCopy(ctx, source, temporary)
}

// create makes an unfinished table. If the answer is lost it waits, as the table could appear after it was swept.
func (s *Session) create(ctx context.Context, statement string) error {
	err := s.Exec(ctx, statement)
	if s.lost {
		s.pool.ended(context.WithoutCancel(ctx), s.id)
	}
	return err
}

// WrongCount reports a copy of a snapshot that was thrown away for not being whole.
func WrongCount(copied, want int64) error {
	return errs.New(errs.Damaged, "the server copied %s of a snapshot that has %s, so nothing was changed; check that this account may read every row",
		say.Rows(copied), say.Rows(want))
}

// Sweep drops the unfinished tables of the operation that ran with this id, if they are there.
func (c Cloner) Sweep(ctx context.Context, operationID string) error {
	if _, err := c.temporary(operationID); err != nil {
		return err
	}
	// Looking first spares an account that could never create the table a refusal to drop it.
	names, err := c.Names(ctx)
	for _, id := range []string{operationID, stagingID(operationID)} {
		if err == nil && slices.Contains(names, c.Draft(id)) {
			temporary, _ := c.temporary(id)
			err = c.Pool.Exec(ctx, "DROP TABLE IF EXISTS "+temporary+" "+c.DropFiles)
		}
	}
	return err
}

func (c Cloner) temporary(operationID string) (string, error) {
	if !IsTemporary(temporaryPrefix + operationID) {
		return "", errs.New(errs.BadInput, "%q is not an operation's token; give 32 hex digits", operationID)
	}
	return c.Qualify(temporaryPrefix + operationID)
}

// PhysicalName derives a name of lower-case letters, digits and underscores, which every catalog takes.
func PhysicalName(display string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(display))
	name := strings.Trim(separators.ReplaceAllString(unaccented, "_"), "_")
	if name == "" || name[0] <= '9' || IsOwn(name) {
		name = strings.TrimSuffix("table_"+name, "_")
	}
	if len(name) > maxNameLength {
		// The end is what tells one restore of a table from another.
		name = name[:maxNameLength-18] + name[len(name)-18:]
	}
	return name
}
