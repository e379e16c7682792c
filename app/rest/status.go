package rest

import (
	"cmp"
	"errors"
	"net/http"

	"lookback/app/calls"
	"lookback/engines"
)

// statusClientGone is the usual status for a request that its client gave up.
const statusClientGone = 499

// A failure that may have changed data never gets 502 or 503, which clients and proxies retry by themselves.
var statuses = map[engines.Code]int{
	engines.BadInput:             http.StatusBadRequest,
	engines.ReservedName:         http.StatusBadRequest,
	engines.AccessDenied:         http.StatusForbidden,
	engines.NotFound:             http.StatusNotFound,
	engines.StaleSnapshot:        http.StatusConflict,
	engines.ColumnsChanged:       http.StatusConflict,
	engines.AlreadyExists:        http.StatusConflict,
	engines.Conflict:             http.StatusConflict,
	engines.PartialFailure:       http.StatusConflict,
	engines.SnapshotExpired:      http.StatusGone,
	engines.Unsupported:          http.StatusUnprocessableEntity,
	engines.ProjectLocked:        http.StatusLocked,
	engines.ConfirmationRequired: http.StatusPreconditionRequired,
	engines.Cancelled:            statusClientGone,
	engines.OutcomeUnknown:       http.StatusInternalServerError,
	engines.Damaged:              http.StatusInternalServerError,
	engines.Internal:             http.StatusInternalServerError,
	engines.EngineUnreachable:    http.StatusBadGateway,
	engines.Busy:                 http.StatusServiceUnavailable,
	engines.NoSpace:              http.StatusInsufficientStorage,
}

func statusOf(problem *calls.Problem) int {
	if problem == nil {
		return http.StatusOK
	}
	return cmp.Or(statuses[problem.Code], http.StatusInternalServerError)
}

// statusOfUnread is the status of a request whose arguments could not be read.
func statusOfUnread(err error) int {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusBadRequest
}
