package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"lookback/engines/errs"
	"lookback/engines/iceberg/restapi"
)

// object is a file in a bucket, and a client that may reach it.
type object struct {
	place
	location string
	client   *minio.Client
}

func (f Files) object(location string) (object, error) {
	at, err := locate(location)
	if err != nil {
		return object{}, err
	}
	settings := f.Table.SettingsFor(location)
	keys, err := f.keys(settings)
	if err != nil {
		return object{}, err
	}
	endpoint, err := url.Parse(cmp.Or(f.Address.S3Endpoint, settings["s3.endpoint"], "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return object{}, errs.New(errs.BadInput, "the catalog names no usable S3 endpoint; add s3-endpoint to the project's address")
	}
	options := &minio.Options{
		Creds:      keys,
		Secure:     endpoint.Scheme != "http",
		Transport:  f.Transport,
		Region:     cmp.Or(f.Address.S3Region, settings["client.region"], settings["s3.region"], os.Getenv("AWS_REGION")),
		MaxRetries: 3,
	}
	if settings["s3.path-style-access"] == "true" {
		options.BucketLookup = minio.BucketLookupPath
	}
	client, err := minio.New(endpoint.Host, options)
	return object{place: at, location: location, client: client}, err
}

// keys are the project's own, or else the catalog's, or else the environment's. No metadata service is ever asked.
func (f Files) keys(settings map[string]string) (*credentials.Credentials, error) {
	switch {
	case f.Address.S3KeyID != "":
		return credentials.NewStaticV4(f.Address.S3KeyID, f.S3Secret, ""), nil
	case settings["s3.access-key-id"] != "":
		return credentials.NewStaticV4(settings["s3.access-key-id"], settings["s3.secret-access-key"], settings["s3.session-token"]), nil
	case os.Getenv("AWS_ACCESS_KEY_ID") != "":
		return credentials.NewEnvAWS(), nil
	}
	return nil, errs.New(errs.AccessDenied, "the catalog gives no keys to the table's files on S3; add s3-key-id to the project's address, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
}

func (f Files) download(ctx context.Context, location string, out io.Writer) error {
	o, err := f.object(location)
	if err != nil {
		return err
	}
	content, err := o.client.GetObject(ctx, o.bucket, o.path, minio.GetObjectOptions{})
	if err != nil {
		return o.explain(ctx, err)
	}
	defer content.Close()
	_, err = io.Copy(out, content)
	return o.explain(ctx, err)
}

func (f Files) upload(ctx context.Context, location string, content io.Reader, size int64) error {
	o, err := f.object(location)
	if err != nil {
		return err
	}
	_, err = o.client.PutObject(ctx, o.bucket, o.path, content, size, minio.PutObjectOptions{SendContentMd5: true})
	return o.explain(ctx, err)
}

func (f Files) removeObject(ctx context.Context, location string) error {
	o, err := f.object(location)
	if err != nil {
		return err
	}
	return o.explain(ctx, o.client.RemoveObject(ctx, o.bucket, o.path, minio.RemoveObjectOptions{}))
}

func (f Files) checkObject(ctx context.Context, location string) error {
	o, err := f.object(location)
	if err != nil {
		return err
	}
	_, err = o.client.StatObject(ctx, o.bucket, o.path, minio.StatObjectOptions{})
	return o.explain(ctx, err)
}

// explain gives only the code of S3's answer, whose message can quote a key.
func (o object) explain(ctx context.Context, err error) error {
	if err == nil || errs.IsDiskFull(err) {
		return err
	}
	answer := minio.ToErrorResponse(err)
	switch {
	case answer.StatusCode == 0:
		return restapi.Unreachable(ctx, o.client.EndpointURL().Host, err)
	case answer.StatusCode == http.StatusNotFound:
		return missing(o.location)
	case answer.StatusCode < http.StatusInternalServerError:
		return errs.New(errs.AccessDenied, "S3 refused %q (%s); check the keys, what they may do, and the region", o.location, answer.Code)
	}
	return restapi.Unreachable(ctx, o.client.EndpointURL().Host, errors.New(answer.Code))
}
