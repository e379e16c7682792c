package catalog

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lookback/engines/disk"
	"lookback/engines/errs"

	bolt "go.etcd.io/bbolt"

	"lookback/engines"
)

// filled is a catalog with a history of 300 snapshots and three audited operations.
func filled(t *testing.T) *Catalog {
	c, err := Open(t.Context(), t.TempDir(), disk.OS{})
	require.NoError(t, err)
	require.NoError(t, c.Update(t.Context(), func(tx *Tx) error {
		for i := range 300 {
			tx.PutSnapshot("h", engines.Snapshot{ID: strconv.Itoa(i), Rows: int64(i), Time: time.Unix(int64(i/2-50), 0).UTC()})
		}
		for range 3 {
			tx.Audit(&AuditEntry{Action: "lock", Outcome: Succeeded})
		}
		return nil
	}))
	return c
}

func snapshots(ctx context.Context, c *Catalog) ([]engines.Snapshot, error) {
	return Read(ctx, c, func(tx *Tx) []engines.Snapshot { return tx.Snapshots("h", 0) })
}

func TestSnapshotsComeNewestFirstEvenWhenTiedOrBefore1970(t *testing.T) {
	all, err := snapshots(t.Context(), filled(t))
	require.NoError(t, err)
	require.Len(t, all, 300)
	for i, snapshot := range all {
		require.EqualValues(t, 299-i, snapshot.Rows)
	}
}

func TestNamesNeverRunIntoEachOther(t *testing.T) {
	require.NoError(t, filled(t).Update(t.Context(), func(tx *Tx) error {
		for _, project := range []string{"a", "ab", "a\x00\x01b"} {
			tx.PutTable(Table{Project: project, Name: "b"})
		}
		require.Len(t, tx.Tables("a"), 1)
		return nil
	}))
}

func TestADamagedOrNewerCatalogIsRefusedAndLeftUntouched(t *testing.T) {
	newer := filled(t)
	db, err := bolt.Open(newer.path(), 0o600, nil)
	require.NoError(t, err)
	require.NoError(t, db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte(strconv.Itoa(Format+1)))
	}))
	require.NoError(t, db.Close())
	good, err := os.ReadFile(newer.path())
	require.NoError(t, err)

	for name, c := range map[string]struct {
		data []byte
		code errs.Code
	}{
		"newer": {good, errs.Unsupported}, "empty": {[]byte{}, errs.Damaged}, "cut short": {good[:3*os.Getpagesize()], errs.Damaged},
		"something else": {bytes.Repeat([]byte("text "), 9000), errs.Damaged},
	} {
		home := t.TempDir()
		path := (&Catalog{home: home}).path()
		require.NoError(t, os.WriteFile(path, c.data, 0o600))
		_, err := Open(t.Context(), home, disk.OS{})
		require.Equal(t, c.code, errs.CodeOf(err), name)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, c.data, after, name)
	}
}

func TestAFlippedBitNeverPassesCheckWithOtherRecords(t *testing.T) {
	c := filled(t)
	want, err := snapshots(t.Context(), c)
	require.NoError(t, err)
	good, err := os.ReadFile(c.path())
	require.NoError(t, err)
	used := len(bytes.TrimRight(good, "\x00"))

	random, noticed := rand.New(rand.NewPCG(1, 1)), 0
	for range 300 {
		bad := bytes.Clone(good)
		// The first two pages are bbolt's own, which it checks itself.
		start := 2 * os.Getpagesize()
		bad[start+random.IntN(used-start)] ^= 1 << random.IntN(8)
		home := t.TempDir()
		require.NoError(t, os.WriteFile((&Catalog{home: home}).path(), bad, 0o600))
		flipped, err := Open(t.Context(), home, disk.OS{})
		if err == nil {
			_, err = Read(t.Context(), flipped, (*Tx).Check)
		}
		if err != nil {
			require.Equal(t, errs.Damaged, errs.CodeOf(err))
			noticed++
			continue
		}
		got, err := snapshots(t.Context(), flipped)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	require.Greater(t, noticed, 50)
}

func TestTheChainShowsEveryKindOfTampering(t *testing.T) {
	for problem, tamper := range map[string]func(*Tx){
		"record 2 is missing": func(tx *Tx) { remove(tx, auditBucket, key(ordinal(2))) },
		"ends at 2":           func(tx *Tx) { remove(tx, auditBucket, key(ordinal(3))) },
		"record 2 is hidden":  func(tx *Tx) { remove(tx, operationBucket, key(ordinal(2))) },
		"record 2 was altered": func(tx *Tx) {
			record, _ := get[link](tx, auditBucket, key(ordinal(2)))
			record.Entry = bytes.Replace(record.Entry, []byte("lock"), []byte("hold"), 1)
			put(tx, auditBucket, key(ordinal(2)), record)
		},
	} {
		require.NoError(t, filled(t).Update(t.Context(), func(tx *Tx) error {
			_, err := tx.VerifyAudit(func(string) {})
			require.NoError(t, err)
			tamper(tx)
			_, err = tx.VerifyAudit(func(string) {})
			require.ErrorContains(t, err, problem)
			return nil
		}))
	}
}

func TestATableLockKeepsOthersOutUntilItIsGivenUp(t *testing.T) {
	c := filled(t)
	unlock, err := c.LockTable(t.Context(), "p", "t")
	require.NoError(t, err)

	impatient, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer stop()
	_, err = c.LockTable(impatient, "p", "t")
	require.ErrorIs(t, err, context.DeadlineExceeded)

	unlock()
	unlock, err = c.LockTable(t.Context(), "p", "t")
	require.NoError(t, err, "the wait that was given up does not keep the lock")
	unlock()
}

func TestAFaultInACallbackIsNotCalledDamage(t *testing.T) {
	c, err := Open(t.Context(), t.TempDir(), disk.OS{})
	require.NoError(t, err)
	var none []Project
	err = c.Update(t.Context(), func(tx *Tx) error {
		tx.PutProject(Project{Name: "half made"})
		tx.Audit(&AuditEntry{})
		for range tx.AuditEntries() {
			tx.PutProject(none[0])
		}
		return nil
	})
	require.Equal(t, errs.Internal, errs.CodeOf(err), err)

	projects, err := Read(t.Context(), c, (*Tx).Projects)
	require.NoError(t, err)
	require.Len(t, projects, 1)
}

type fullDisk struct{ disk.OS }

func (fullDisk) Commit(func() error) error { return syscall.ENOSPC }

func TestAFullDiskCommitsNothing(t *testing.T) {
	c, err := Open(t.Context(), t.TempDir(), fullDisk{})
	require.NoError(t, err)
	err = c.Update(t.Context(), func(tx *Tx) error {
		tx.PutProject(Project{Name: "half made"})
		return nil
	})
	require.Equal(t, errs.NoSpace, errs.CodeOf(err), err)

	projects, err := Read(t.Context(), c, (*Tx).Projects)
	require.NoError(t, err)
	require.Len(t, projects, 1)
}

func TestChangesInPlaceGivesTheLatestRecordOfEach(t *testing.T) {
	c, err := Open(t.Context(), t.TempDir(), disk.OS{})
	require.NoError(t, err)
	now := time.Now()
	require.NoError(t, c.Update(t.Context(), func(tx *Tx) error {
		tx.Audit(&AuditEntry{Time: now.Add(-48 * time.Hour), ResultSnapshotID: "too old"})
		settledLate := AuditEntry{Time: now.Add(-47 * time.Hour), ResultSnapshotID: "superseded"}
		tx.Audit(&settledLate)
		tx.Audit(&AuditEntry{Time: now, ResultSnapshotID: "recent"})
		tx.Audit(&AuditEntry{Time: now, Reason: `"result_snapshot_id":"text"`})
		settledLate.ResultSnapshotID, settledLate.FinishedAt = "settled", now
		tx.Audit(&settledLate)
		for since, want := range map[time.Time][]string{now.Add(-time.Hour): {"settled", "recent"}, {}: {"settled", "recent", "too old"}} {
			var found []string
			for entry := range tx.ChangesInPlace(since) {
				found = append(found, entry.ResultSnapshotID)
			}
			require.Equal(t, want, found)
		}
		return nil
	}))
}
