package iceberg_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/testserver"
)

type handler = func(w http.ResponseWriter, r *http.Request, catalog http.Handler)

// atCommits gives a fixture whose commits go to a handler.
func (f fixture) atCommits(handle handler) fixture {
	f.engine = connect(f.T, f.lake.Gateway(f, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if r.Method == http.MethodPost {
			handle(w, r, catalog)
		} else {
			catalog.ServeHTTP(w, r)
		}
	}), "")
	return f
}

func loseReply(_ http.ResponseWriter, r *http.Request, catalog http.Handler) {
	catalog.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// sendTwice acts as a proxy that tries again.
func sendTwice(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
	body, _ := io.ReadAll(r.Body)
	for _, reply := range []http.ResponseWriter{httptest.NewRecorder(), w} {
		r.Body = io.NopCloser(bytes.NewReader(body))
		catalog.ServeHTTP(reply, r)
	}
}

func pinned(table string, ids []string) engines.PinnedRevert {
	return engines.PinnedRevert{Revert: engines.Revert{Table: table, To: ids[0], Expect: ids[1]}, Pin: "safety"}
}

// changes take sales from its second snapshot back to the rows of its first.
var changes = map[string]func(f fixture, ids []string) error{
	"revert": func(f fixture, ids []string) error {
		_, err := f.engine.RevertAndPin(f.Context(), pinned(sales, ids))
		return err
	},
	"mend": func(f fixture, ids []string) error { return f.undo(ids[0], ids[1]) },
	"joint revert": func(f fixture, ids []string) error {
		other := f.fill("other", items(1), items(2))
		_, err := f.engine.RevertAndPin(f.Context(), pinned("other", other), pinned(sales, ids))
		return err
	},
}

func eachChange(t *testing.T, test func(f fixture, change func(fixture) error)) {
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			f := start(t, onDisk)
			ids := f.fill(sales, items(1), items(2))
			test(f, func(through fixture) error { return change(through, ids) })
		})
	}
}

func TestAWriterThatRacesAChangeLosesNoCommit(t *testing.T) {
	eachChange(t, func(f fixture, change func(fixture) error) {
		err := change(f.atCommits(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
			f.lake.Append(f.T, sales, items(3))
			catalog.ServeHTTP(w, r)
		}))
		requireCode(f, errs.StaleSnapshot, err)
		f.requireLive(sales, items(2, 3))
		pins, err := f.engine.Pins(f.Context(), sales)
		require.NoError(f, err)
		require.Empty(f, pins)
		stored, err := filepath.Glob(filepath.Join(filepath.Dir(f.dataFiles()[0]), "*.parquet"))
		require.NoError(f, err)
		require.Len(f, stored, 3, "a refused change leaves no file")
	})
}

func TestSomebodyElsesRollbackIsNotTakenForARevertWithItsPin(t *testing.T) {
	f := start(t, onDisk)
	ids := f.fill(sales, items(1), items(2))
	requireCode(t, errs.StaleSnapshot, changes["revert"](f.atCommits(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		f.lake.Python(t, "lake['sales'].manage_snapshots().create_branch(int(args[0]), 'main').commit()", ids[0])
		catalog.ServeHTTP(w, r)
	}), ids))
}

func TestALostReplyIsSettledFromTheTable(t *testing.T) {
	for name, fault := range map[string]handler{"lost": loseReply, "sent twice": sendTwice} {
		t.Run(name, func(t *testing.T) {
			eachChange(t, func(f fixture, change func(fixture) error) {
				require.NoError(f, change(f.atCommits(fault)))
				f.requireLive(sales, items(1))
			})
		})
	}
}

func TestACommitThatMayStillLandIsUnknownAndKeepsItsFiles(t *testing.T) {
	eachChange(t, func(f fixture, change func(fixture) error) {
		held := make(chan func(), 2)
		err := change(f.atCommits(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
			body, _ := io.ReadAll(r.Body)
			late := httptest.NewRequest(r.Method, r.URL.String(), bytes.NewReader(body))
			held <- func() { catalog.ServeHTTP(httptest.NewRecorder(), late) }
			w.WriteHeader(http.StatusGatewayTimeout)
		}))
		requireCode(f, errs.OutcomeUnknown, err)
		require.Len(f, held, 1, "it is sent once")
		f.requireLive(sales, items(2))
		(<-held)()
		f.requireLive(sales, items(1))
	})
}

func TestAJointRevertThatOneTableRefusesMovesNone(t *testing.T) {
	f := start(t, onDisk)
	ids := f.fill(sales, items(1), items(2))
	err := changes["joint revert"](f.atCommits(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		f.lake.Append(t, sales, items(3))
		catalog.ServeHTTP(w, r)
	}), ids)
	requireCode(t, errs.StaleSnapshot, err)
	f.requireLive("other", items(2))
}

func TestHalfATransactionIsNotTakenForTheWhole(t *testing.T) {
	f := start(t, onDisk)
	ids := f.fill(sales, items(1), items(2))
	err := changes["joint revert"](f.atCommits(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		var body map[string][]json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&body)
		body["table-changes"] = body["table-changes"][:1]
		half, _ := json.Marshal(body)
		catalog.ServeHTTP(w, httptest.NewRequest(r.Method, r.URL.String(), bytes.NewReader(half)))
	}), ids)
	requireCode(t, errs.OutcomeUnknown, err)
	require.ErrorContains(t, err, `changed only "other"`)
}

func TestACatalogWithoutTransactionsIsSentNone(t *testing.T) {
	f := start(t, onDisk)
	ids := f.fill(sales, items(1), items(2))
	f.engine = connect(t, f.lake.Gateway(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		testserver.HideFromReply(w, r, catalog, "transactions/commit")
	}), "")
	requireCode(t, errs.Unsupported, changes["joint revert"](f, ids))
	f.requireLive(sales, items(2))
}

func TestAWriteIsNotInTheWayOfAHold(t *testing.T) {
	f := start(t, onDisk)
	id := f.fill(sales, items(1))[0]
	racing := f.atCommits(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		f.lake.Append(t, sales, items(2))
		loseReply(w, r, catalog)
	})
	require.NoError(t, racing.engine.Pin(t.Context(), engines.Ref{Table: sales, Snapshot: id}, "held"))
	pins, err := f.engine.Pins(t.Context(), sales)
	require.NoError(t, err)
	require.Equal(t, []engines.Pin{{Name: "held", Snapshot: id}}, pins)
	f.requireLive(sales, items(1, 2))
}
