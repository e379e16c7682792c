package catalog

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	metaBucket       = "meta"
	projectBucket    = "projects"
	tableBucket      = "tables"
	localTableBucket = "local_tables"
	snapshotBucket   = "snapshots"
	snapshotIDBucket = "snapshot_ids"
	expiredBucket    = "expired"
	moveBucket       = "moves"
	findingBucket    = "findings"
	pinBucket        = "pins"
	holdBucket       = "holds"
	copyBucket       = "copies"
	sweepBucket      = "sweeps"
	noticeBucket     = "notices"
	tokenBucket      = "tokens"
	auditBucket      = "audit"
	operationBucket  = "audit_operations"
	unsettledBucket  = "audit_unsettled"
	verdictBucket    = "verdicts"
	profileBucket    = "profiles"
	inspectedBucket  = "inspected"
	outboxBucket     = "outbox"
	noteBucket       = "notes"
	sharedBucket     = "shared"

	formatKey = "format"
)

// secondFormatBuckets came with format 2.
var secondFormatBuckets = []string{verdictBucket, profileBucket, inspectedBucket, outboxBucket, noteBucket, sharedBucket}

var bucketNames = append([]string{
	metaBucket, projectBucket, tableBucket, localTableBucket, snapshotBucket, snapshotIDBucket, expiredBucket, moveBucket,
	findingBucket, pinBucket, holdBucket, copyBucket, sweepBucket, noticeBucket, tokenBucket, auditBucket, operationBucket, unsettledBucket,
}, secondFormatBuckets...)

// Tx is one transaction. Its methods return no errors: the first damaged record fails the whole transaction.
type Tx struct {
	raw *bolt.Tx
	err error
}

// Revision grows with every Update, in any process.
func (tx *Tx) Revision() uint64 {
	revision, _ := get[uint64](tx, metaBucket, key("revision"))
	return revision
}

// Touch moves Revision on.
func (tx *Tx) Touch() { put(tx, metaBucket, key("revision"), tx.Revision()+1) }

func (tx *Tx) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// damage is a panic that came from reading the file's pages.
type damage struct{ cause any }

// blameFile is deferred by whatever touches the file's pages.
func blameFile() {
	switch cause := recover().(type) {
	case nil:
	case damage:
		panic(cause)
	default:
		panic(damage{cause})
	}
}

func (tx *Tx) bucket(name string) *bolt.Bucket {
	defer blameFile()
	bucket := tx.raw.Bucket([]byte(name))
	if bucket == nil {
		panic("it has no " + name)
	}
	return bucket
}

// key joins parts so that a key of the first few is a prefix, and keys sort as their parts do.
func key(parts ...string) []byte {
	var joined []byte
	for _, part := range parts {
		joined = append(append(joined, bytes.ReplaceAll([]byte(part), []byte{0}, []byte{0, 0xff})...), 0, 1)
	}
	return joined
}

// ordinal writes a number so that keys sort by it.
func ordinal(n uint64) string { return fmt.Sprintf("%016x", n) }

// instant writes a time so that keys sort by it. The offset keeps times before 1970 in order.
func instant(t time.Time) string { return ordinal(uint64(t.UnixMicro()) + 1<<63) }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, data))
}

// A value is JSON followed by the CRC-32C of its key and that JSON.
func put(tx *Tx, bucket string, key []byte, value any) {
	data, err := marshal(value)
	defer blameFile()
	if err == nil {
		err = tx.bucket(bucket).Put(key, append(data, checksum(key, data)...))
	}
	if err != nil {
		tx.fail(err)
	}
}

func decode[T any](tx *Tx, bucket string, key, stored []byte) (value T, ok bool) {
	defer blameFile()
	size := len(stored) - crc32.Size
	if size < 0 || !bytes.Equal(stored[size:], checksum(key, stored[:size])) || unmarshal(stored[:size], &value) != nil {
		tx.fail(fmt.Errorf("a record in %s fails its checksum", bucket))
		return value, false
	}
	return value, true
}

func get[T any](tx *Tx, bucket string, key []byte) (value T, found bool) {
	defer blameFile()
	stored := tx.bucket(bucket).Get(key)
	if stored == nil {
		return value, false
	}
	return decode[T](tx, bucket, key, stored)
}

func remove(tx *Tx, bucket string, key []byte) {
	defer blameFile()
	if err := tx.bucket(bucket).Delete(key); err != nil {
		tx.fail(err)
	}
}

// scan visits the records whose keys have a prefix. The bucket must not change meanwhile.
func scan[T any](tx *Tx, bucket string, prefix []byte, backwards bool) iter.Seq2[[]byte, T] {
	return scanFor[T](tx, bucket, prefix, backwards, nil)
}

// scanFor is scan for the records whose JSON has some text. It passes over the others without decoding them.
func scanFor[T any](tx *Tx, bucket string, prefix []byte, backwards bool, text []byte) iter.Seq2[[]byte, T] {
	has := func(stored []byte) bool {
		defer blameFile()
		return bytes.Contains(stored, text)
	}
	return func(yield func([]byte, T) bool) {
		cursor := tx.bucket(bucket).Cursor()
		for k, stored := first(cursor, prefix, backwards); k != nil; k, stored = step(cursor, prefix, backwards) {
			if !has(stored) {
				continue
			}
			if value, ok := decode[T](tx, bucket, k, stored); !ok || !yield(k, value) {
				return
			}
		}
	}
}

func first(cursor *bolt.Cursor, prefix []byte, backwards bool) (k, stored []byte) {
	defer blameFile()
	if !backwards {
		k, stored = cursor.Seek(prefix)
	} else if past, _ := cursor.Seek(append(slices.Clone(prefix), 0xff, 0xff)); past == nil {
		k, stored = cursor.Last()
	} else {
		k, stored = cursor.Prev()
	}
	return within(prefix, k), stored
}

func step(cursor *bolt.Cursor, prefix []byte, backwards bool) (k, stored []byte) {
	defer blameFile()
	if backwards {
		k, stored = cursor.Prev()
	} else {
		k, stored = cursor.Next()
	}
	return within(prefix, k), stored
}

func within(prefix, k []byte) []byte {
	if !bytes.HasPrefix(k, prefix) {
		return nil
	}
	return k
}

func list[T any](tx *Tx, bucket string, prefix ...string) []T {
	var values []T
	for _, value := range scan[T](tx, bucket, key(prefix...), false) {
		values = append(values, value)
	}
	return values
}

func removeAll(tx *Tx, bucket string, prefix ...string) {
	var keys [][]byte
	for k := range scan[json.RawMessage](tx, bucket, key(prefix...), false) {
		keys = append(keys, slices.Clone(k))
	}
	for _, k := range keys {
		remove(tx, bucket, k)
	}
}

func (tx *Tx) next(bucket string) uint64 {
	defer blameFile()
	n, err := tx.bucket(bucket).NextSequence()
	if err != nil {
		tx.fail(err)
	}
	return n
}

// Check reads every record against its checksum, and every snapshot against its index. It counts the records.
func (tx *Tx) Check() int {
	defer blameFile()
	records := 0
	for _, bucket := range bucketNames[1:] {
		var last []byte
		for k := range scan[json.RawMessage](tx, bucket, nil, false) {
			if bytes.Compare(last, k) >= 0 {
				tx.fail(fmt.Errorf("the records in %s are out of order", bucket))
				break
			}
			last = k
			records++
		}
	}
	indexed := list[[]byte](tx, snapshotIDBucket)
	missing := slices.ContainsFunc(indexed, func(k []byte) bool { return tx.bucket(snapshotBucket).Get(k) == nil })
	if missing || len(indexed) != tx.bucket(snapshotBucket).Stats().KeyN {
		tx.fail(errors.New("the snapshots and their index disagree"))
	}
	return records
}
