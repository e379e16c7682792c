package iceberg_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/engines"
	"lookback/engines/errs"
	"lookback/engines/iceberg"
	"lookback/engines/testserver"
)

func TestABadAddressIsRefusedWithoutBeingRepeated(t *testing.T) {
	for url, want := range map[string]string{
		"iceberg+https://127.0.0.1":                                                    "write it as",
		"iceberg+https://127.0.0.1?namespace=a..b":                                     "write it as",
		"iceberg+https://?namespace=a":                                                 "write it as",
		"iceberg+https://me:hunter2@127.0.0.1?namespace=a":                             "holds a password",
		"iceberg+https://127.0.0.1?namespace=a&token=hunter2":                          "as the password",
		"iceberg+https://127.0.0.1?namespace=a&oauth-url=http://127.0.0.1":             "unencrypted",
		"iceberg+https://127.0.0.1?namespace=a&s3-endpoint=http://a:hunter2@127.0.0.1": "no password",
	} {
		_, err := iceberg.New(engines.Connection{URL: url}, "")
		requireCode(t, errs.BadInput, err)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
	_, err := iceberg.New(engines.Connection{URL: "iceberg+http://127.0.0.1?namespace=a", TLS: true}, "")
	require.ErrorContains(t, err, "not encrypted")
}

func TestAServerThatIsNoCatalogIsNamed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/silent") {
			<-r.Context().Done()
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	probe := func(path string, timeout time.Duration) error {
		_, err := connect(t, engines.Connection{URL: "iceberg+" + server.URL + path + "?namespace=a", ConnectTimeout: timeout}, "").Probe(t.Context())
		return err
	}
	requireCode(t, errs.BadInput, probe("", time.Minute))
	requireCode(t, errs.EngineUnreachable, probe("/silent", 50*time.Millisecond))
}

func requireBearer(token func() string) handler {
	return func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if given := r.Header.Get("Authorization"); given != "Bearer "+token() {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error": {"message": "bad %s", "type": "NotAuthorizedException", "code": 401}}`, given)
			return
		}
		catalog.ServeHTTP(w, r)
	}
}

func TestATokenGoesOnlyToATrustedServerAndIntoNoMessage(t *testing.T) {
	connection := testserver.NewLake(t, onDisk).Gateway(t, requireBearer(func() string { return "right" }))
	_, err := connect(t, connection, "right").Probe(t.Context())
	require.NoError(t, err)

	_, err = connect(t, connection, "hunter2").Probe(t.Context())
	requireCode(t, errs.AccessDenied, err)
	require.NotContains(t, err.Error(), "hunter2")

	connection.CAFile = ""
	_, err = connect(t, connection, "right").Probe(t.Context())
	requireCode(t, errs.AccessDenied, err)
	require.ErrorContains(t, err, "certificate")
}

func TestClientCredentialsGetANewTokenWhenOneIsWithdrawn(t *testing.T) {
	var issued atomic.Int64
	token := func() string { return fmt.Sprint("token-", issued.Load()) }
	connection := testserver.NewLake(t, onDisk).Gateway(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if r.URL.Path != "/v1/oauth/tokens" {
			requireBearer(token)(w, r, catalog)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("grant_type")+r.FormValue("client_id")+r.FormValue("client_secret")+r.FormValue("scope") != "client_credentials"+"steward"+"right"+"catalog" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client"}`)
			return
		}
		issued.Add(1)
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "bearer", "expires_in": 3600}`, token())
	})
	connection.URL = strings.Replace(connection.URL, "//", "//steward@", 1)
	engine := connect(t, connection, "right")
	for range 2 {
		_, err := engine.Probe(t.Context())
		require.NoError(t, err)
		issued.Add(1)
	}
	require.EqualValues(t, 4, issued.Load(), "one token for each probe")

	_, err := connect(t, connection, "hunter2").Probe(t.Context())
	requireCode(t, errs.AccessDenied, err)
	require.ErrorContains(t, err, "invalid_client")
}

func TestListingFollowsPagesBelowTheCatalogsPrefix(t *testing.T) {
	f := start(t, onDisk)
	for _, name := range []string{"a", "b c", "d+e", "f", "São"} {
		f.fill(name)
	}
	var pages atomic.Int64
	connection := f.lake.Gateway(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if r.URL.Path == "/api/v1/config" {
			fmt.Fprintf(w, `{"defaults": {"prefix": "wrong"}, "overrides": {"prefix": %q}}`, r.FormValue("warehouse"))
			return
		}
		path := strings.Replace(r.URL.RequestURI(), "/api/v1/east/", "/v1/", 1)
		pages.Add(1)
		catalog.ServeHTTP(w, httptest.NewRequest(r.Method, strings.Replace(path, "pageSize=100", "pageSize=2", 1), nil))
	})
	connection.URL = strings.Replace(connection.URL, "?", "/api/?warehouse=east&", 1)
	engine := connect(t, connection, "")
	tables, err := engine.Tables(t.Context())
	require.NoError(t, err)
	require.Len(t, tables, 5)
	require.EqualValues(t, 3, pages.Load())
	for _, table := range tables {
		_, err := engine.Describe(t.Context(), table.Name)
		require.NoError(t, err)
	}
}

func TestAMissingNamespaceIsNotTakenForDroppedTables(t *testing.T) {
	engine := connect(t, engines.Connection{URL: testserver.NewLake(t, onDisk).URL + "_gone"}, "")
	_, err := engine.Tables(t.Context())
	require.ErrorIs(t, err, engines.ErrNoDatabase)
	_, err = engine.Describe(t.Context(), sales)
	require.ErrorIs(t, err, engines.ErrNoDatabase)
}

func TestFilesOnS3(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	f := start(t, onS3)
	ids := f.fill(sales, items(1, 2), items(2, 3))
	require.ElementsMatch(t, [][]engines.Cell{row(1, "item 1", -1), row(3, "item 3", 1)}, f.changes(ids[0], ids[1]))
	require.NoError(t, f.undo(ids[0], ids[1]))
	f.requireLive(sales, items(1, 2))
	_, err := f.engine.Revert(t.Context(), engines.Revert{Table: sales, To: ids[1], Expect: f.currentOf(sales)})
	require.NoError(t, err)
	_, err = f.engine.Clone(t.Context(), engines.Ref{Table: sales, Snapshot: ids[0]}, "restored")
	require.NoError(t, err)
	require.NoError(t, f.engine.Expire(t.Context(), sales, time.Now()))
	f.requireLive(sales, items(2, 3))
	f.requireLive("restored", items(1, 2))
	stored := f.lake.Python(t, `
		from pyarrow import fs
		folder = fs.FileSelector(lake['sales'].location().removeprefix('s3://') + '/data')
		result = [[file.base_name] for file in lake['sales'].io.fs_by_scheme('s3', 'lake').get_file_info(folder)]`)
	require.Len(t, stored, 1)

	keyless := f.lake.Gateway(t, func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		testserver.HideFromReply(w, r, catalog, "access-key")
	})
	read := func(settings, password string) error {
		connection := keyless
		connection.URL += settings
		_, err := connect(t, connection, password).Count(t.Context(), engines.Ref{Table: sales}, nil)
		return err
	}
	require.ErrorContains(t, read("", ""), "s3-key-id")
	requireCode(t, errs.AccessDenied, read("&s3-key-id=test-key", "wrong"))
	require.NoError(t, read("&s3-key-id=test-key", "a-token test-secret"))
	t.Setenv("AWS_ACCESS_KEY_ID", "test-key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test-secret")
	require.NoError(t, read("", ""))
}
