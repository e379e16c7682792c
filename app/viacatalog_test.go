package app_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
	"lookback/app/change"
	"lookback/app/keep"
	"lookback/app/projects"
	"lookback/app/workspace"
	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/testserver"
)

// newLakeViaCatalog is a StarRocks project that names its catalog, which is what the proxy is in front of.
func newLakeViaCatalog(t *testing.T) *lake {
	db := testserver.New(t, iceberg)
	l := &lake{Workspace: apptest.New(t), t: t, options: starRocks, db: db, proxy: db.Proxy(t)}
	_, err := l.Projects.Add(t.Context(), projects.Request{Name: "lake", Connection: &engines.Connection{URL: db.Steward.URL, Catalog: l.proxy.URL}})
	require.NoError(t, err)
	return l
}

func TestStarRocksRevertsAndMendsThroughItsCatalog(t *testing.T) {
	l := newLakeViaCatalog(t)
	ctx, s := t.Context(), l.threeWrites()
	l.proxy.On("set-snapshot-ref", testserver.Pass, func() { l.db.Exec(t, "INSERT INTO sales VALUES (5, 'oil')") })
	_, err := l.Change.Revert(ctx, change.RevertRequest{Request: confirmedSales, Snapshot: s[0]})
	apptest.RequireCode(t, errs.StaleSnapshot, err)
	raced := []string{"2|cream", "3|jam", "4|∅", "5|oil"}
	require.Equal(t, raced, l.live("sales"))

	changed := mustRevert(t, l.Workspace, lakeSales, s[0])
	require.Equal(t, firstRows, l.live("sales"))
	require.Equal(t, keep.ProtectedByTag, snapshotIn(t, l.History("lake/sales"), changed.SafetySnapshotID).Holds[0].Protection)
	_, err = l.Change.Undo(ctx, confirmedSales)
	require.NoError(t, err)
	require.Equal(t, raced, l.live("sales"))

	_, err = l.Change.UndoWrite(ctx, change.UndoWriteRequest{Request: confirmedSales, Snapshot: s[2]})
	require.NoError(t, err)
	require.Equal(t, []string{"1|tea", "2|cream", "3|jam", "5|oil"}, l.live("sales"))

	l.proxy.SetDown(true)
	require.Equal(t, firstRows, l.Rows("lake/sales", s[0]), "reading does not need the catalog")
	_, err = l.Change.Undo(ctx, confirmedSales)
	apptest.RequireCode(t, errs.EngineUnreachable, err)
}

func TestAllOrNothingOnStarRocksIsOneCommitOfItsCatalog(t *testing.T) {
	l := newLakeViaCatalog(t)
	l.fill("sales", firstRows)
	l.fill("stock", firstRows)
	_, err := l.Keep.CreateCheckpoint(t.Context(), keep.CheckpointRequest{Project: "lake", Name: "before"})
	require.NoError(t, err)
	l.replace("sales", secondRows...)
	l.replace("stock", thirdRows...)
	request := change.ProjectRequest{Project: "lake", Confirm: "lake"}
	restored, err := l.Change.RestoreAll(t.Context(), change.RestoreAllRequest{ProjectRequest: request, Label: "before", AllOrNothing: true})
	require.NoError(t, err)
	require.Equal(t, change.OneCommit, restored.AllOrNothing)
	require.Equal(t, [][]string{firstRows, firstRows}, [][]string{l.live("sales"), l.live("stock")})
}

func TestACatalogThatIsNotBehindStarRocksIsNotTakenForIt(t *testing.T) {
	l := newLakeViaCatalog(t)
	s := l.threeWrites()
	other := testserver.NewLake(t, false)
	request := projects.Request{Name: "lake", Connection: &engines.Connection{URL: l.db.Steward.URL, Catalog: other.URL}}
	_, err := l.Projects.EditConnection(t.Context(), request)
	require.ErrorContains(t, err, `does not have the table "sales" that StarRocks shows`)

	other.Python(t, "lake.catalog.register_table((*lake.namespace, 'sales'), lake.catalog.load_table((args[0], 'sales')).metadata_location)", l.db.Name)
	_, err = l.Projects.EditConnection(t.Context(), request)
	require.NoError(t, err)
	_, err = l.Change.Revert(t.Context(), change.RevertRequest{Request: confirmedSales, Snapshot: s[0]})
	apptest.RequireCode(t, errs.OutcomeUnknown, err)
	require.ErrorContains(t, err, "StarRocks does not show that")
}

func TestRowsAreNotChosenByAColumnThatStarRocksSpellsItsOwnWay(t *testing.T) {
	l := newLakeViaCatalog(t)
	l.db.Exec(t, "CREATE TABLE sales (id BIGINT, tags ARRAY<INT>)", "INSERT INTO sales VALUES (1, [1])", "INSERT INTO sales VALUES (2, [2])")
	request := change.RestoreRowsRequest{Request: confirmedSales, Snapshot: "current~1", Filters: []engines.Filter{{Column: "id", Op: engines.Equal, Value: "2"}}}
	request.Key = []string{"tags"}
	_, err := l.Change.RestoreRows(t.Context(), request)
	require.ErrorContains(t, err, `StarRocks shows column "tags" otherwise`)
	request.Key = []string{"id"}
	_, err = l.Change.RestoreRows(t.Context(), request)
	require.NoError(t, err)
	require.Len(t, l.live("sales"), 1)
}

func TestTheCatalogOfStarRocksHasAPasswordOfItsOwn(t *testing.T) {
	const token = "token of the catalog"
	db, keyring := testserver.New(t, iceberg), memoryKeyring{}
	gateway := testserver.NewLake(t, false).PlainGateway(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		catalog.ServeHTTP(w, r)
	})
	withKeyring := func(config *workspace.Config) { config.Keyring = keyring }
	w := apptest.New(t, withKeyring)
	request := projects.Request{Name: "lake", Connection: &engines.Connection{URL: db.Steward.URL, Catalog: gateway}}
	_, err := w.Projects.Add(t.Context(), request)
	apptest.RequireCode(t, errs.AccessDenied, err)
	require.ErrorContains(t, err, "LOOKBACK_CATALOG_PASSWORD_")

	request.CatalogPassword = new(token)
	_, err = w.Projects.Add(t.Context(), request)
	require.NoError(t, err)
	_, err = apptest.New(t, apptest.At(w.Home()), withKeyring).Projects.TestConnection(t.Context(), projects.Request{Name: "lake"})
	require.NoError(t, err)
	stored, err := os.ReadFile(filepath.Join(w.Home(), "catalog.db"))
	require.NoError(t, err)
	require.False(t, strings.Contains(string(stored), token))

	require.Len(t, keyring, 1)
	_, err = w.Projects.EditConnection(t.Context(), projects.Request{Name: "lake", Connection: &engines.Connection{URL: db.Steward.URL}})
	require.NoError(t, err)
	require.Empty(t, keyring)
}
