// Package calls defines what a program can ask of Lookback: each operation's arguments, their checks, and its reply.
// REST and MCP both serve this one list, so they cannot drift apart.
package calls

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"lookback/app"
)

// Effect is what an operation can do to a workspace and its servers.
type Effect int

// The effects.
const (
	Reads Effect = iota
	// Adds makes a table, a hold or a lock, and takes nothing away.
	Adds
	// Destroys replaces rows, or gives up history or a protection.
	Destroys
)

// Operation is one route and one tool.
type Operation struct {
	// Name is the tool's name and the route's operation id.
	Name string
	// Route is a method and a path, whose {parameters} are among the arguments.
	Route       string
	Title       string
	Description string
	Effect      Effect
	// List names the reply's list that comes in pages, if it has one.
	List string

	// Arguments is the schema that every call is checked against.
	Arguments *huma.Schema
	// Results has the schema of each object that a success can give.
	Results []*huma.Schema

	run func(ctx context.Context, a *app.App, arguments []byte) (any, error)
}

// Operations lists everything that can be called.
func Operations() []*Operation {
	return slices.Concat(
		readOperations(),
		healthOperations(),
		restoreOperations(),
		restoreAllOperations(),
		mendOperations(),
		holdOperations(),
		noteOperations(),
		reportOperations(),
		projectOperations(),
		shareOperations(),
		auditOperations(),
	)
}

// define completes an operation from the types of the function that does it.
func define[Arguments, Result any](op Operation, run func(context.Context, *app.App, Arguments) (Result, error)) *Operation {
	op.Arguments = argumentSchema(reflect.TypeFor[Arguments]())
	if op.Results == nil {
		op.Results = []*huma.Schema{SchemaOf[Result]()}
	}
	op.run = func(ctx context.Context, a *app.App, checked []byte) (any, error) {
		var arguments Arguments
		if err := json.Unmarshal(checked, &arguments); err != nil {
			return nil, err
		}
		return run(ctx, a, arguments)
	}
	return &op
}

const (
	projectPath = "/v1/projects/{project}"
	tablePath   = projectPath + "/tables/{table}"
)
