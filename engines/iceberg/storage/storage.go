// Package storage reaches an Iceberg table's files, on this computer or on S3.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
)

// Account is what a project brings to each of its tables' storage.
type Account struct {
	Address   restapi.Address
	S3Secret  string
	Transport http.RoundTripper
}

// Files is the files of one table.
type Files struct {
	Account
	Table *restapi.Table
}

// place is where a file is: in a bucket, or else on this computer.
type place struct{ bucket, path string }

// locate takes a location apart. Iceberg does not escape its locations, so they are not read as URLs.
func locate(location string) (place, error) {
	scheme, after, _ := strings.Cut(location, ":")
	switch {
	case strings.HasPrefix(location, "/"):
		return place{path: path.Clean(location)}, nil
	case scheme == "file" && strings.HasPrefix(after, "/"):
		return place{path: path.Clean(after)}, nil
	case scheme == "s3", scheme == "s3a", scheme == "s3n":
		bucket, key, _ := strings.Cut(strings.TrimPrefix(after, "//"), "/")
		if bucket != "" {
			return place{bucket: bucket, path: key}, nil
		}
	}
	return place{}, errs.New(errs.Unsupported, "the table keeps a file at %q, and Lookback reaches only local files and S3; use an engine that reaches it", location)
}

// Identity is the same for every spelling of one file's location.
func Identity(location string) string {
	at, err := locate(location)
	if err != nil {
		return location
	}
	return at.bucket + ":" + at.path
}

// IsWithin is whether a file is somewhere below a folder.
func IsWithin(location, folder string) bool {
	return strings.HasPrefix(Identity(location), strings.TrimSuffix(Identity(folder), "/")+"/")
}

// LocalPath gives the path of a file that is on this computer.
func LocalPath(location string) (path string, isLocal bool) {
	at, err := locate(location)
	return filepath.FromSlash(at.path), err == nil && at.bucket == ""
}

// missing reports a file that the table's metadata names, and that is not there.
func missing(location string) error {
	return errs.New(errs.Damaged, "the table's file %q is not there; check that this computer reaches the table's storage, and that no cleanup has removed the snapshot", location)
}

// CopyTo writes a file's content.
func (f Files) CopyTo(ctx context.Context, location string, out io.Writer) error {
	local, isLocal := LocalPath(location)
	if !isLocal {
		return f.download(ctx, location, out)
	}
	file, err := os.Open(local)
	if errors.Is(err, fs.ErrNotExist) {
		return missing(location)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(out, file)
	return err
}

// Put stores a new file so that it outlasts a power cut.
func (f Files) Put(ctx context.Context, location string, content io.Reader, size int64) error {
	local, isLocal := LocalPath(location)
	if !isLocal {
		return f.upload(ctx, location, content, size)
	}
	// Otherwise the file would land on a disk that the table's other readers do not have.
	if err := f.Check(ctx, f.Table.MetadataLocation); err != nil {
		return err
	}
	// The umask decides who else may read, as it does for the table's other writers.
	if err := os.MkdirAll(filepath.Dir(local), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	err = errors.Join(err, file.Sync(), file.Close())
	syncFolder(filepath.Dir(local))
	return err
}

// syncFolder makes a new name last, on the systems that can.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// Remove deletes a file, if it is there.
func (f Files) Remove(ctx context.Context, location string) error {
	local, isLocal := LocalPath(location)
	if !isLocal {
		return f.removeObject(ctx, location)
	}
	if err := os.Remove(local); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Check gives an error for a file that is not there.
func (f Files) Check(ctx context.Context, location string) error {
	local, isLocal := LocalPath(location)
	if !isLocal {
		return f.checkObject(ctx, location)
	}
	_, err := os.Stat(local)
	if errors.Is(err, fs.ErrNotExist) {
		return missing(location)
	}
	return err
}
