package restapi

import (
	"context"
	"net/http"
)

type object = map[string]any

// Change is updates to a table, and what must hold for the catalog to make them.
type Change struct {
	table                 *Table
	requirements, updates []object
}

// NewChange starts a change that holds only for this table, and not for a later one of its name.
func NewChange(table *Table) *Change {
	return &Change{table: table, requirements: []object{{"type": "assert-table-uuid", "uuid": table.UUID}}}
}

// RequireRef requires a ref to be where it was when the table was loaded, or still absent.
func (c *Change) RequireRef(name string) *Change {
	requirement := object{"type": "assert-ref-snapshot-id", "ref": name, "snapshot-id": nil}
	if ref, found := c.table.Refs[name]; found {
		requirement["snapshot-id"] = ref.SnapshotID
	}
	c.requirements = append(c.requirements, requirement)
	return c
}

// SetRef places a ref that nobody has moved meanwhile.
func (c *Change) SetRef(name string, ref Ref) *Change {
	update := object{"action": "set-snapshot-ref", "ref-name": name, "type": ref.Type, "snapshot-id": ref.SnapshotID}
	limits := map[string]int64{"max-ref-age-ms": ref.MaxAge, "max-snapshot-age-ms": ref.MaxSnapshotAge, "min-snapshots-to-keep": ref.MinSnapshots}
	for limit, value := range limits {
		if value > 0 {
			update[limit] = value
		}
	}
	c.updates = append(c.updates, update)
	return c.RequireRef(name)
}

// MoveMain makes a snapshot the current one. The branch keeps its own limits.
func (c *Change) MoveMain(to int64) *Change {
	main := c.table.Refs[Main]
	main.Type = "branch"
	main.SnapshotID = to
	return c.SetRef(Main, main)
}

// RemoveRef removes a ref that nobody has moved meanwhile.
func (c *Change) RemoveRef(name string) *Change {
	c.updates = append(c.updates, object{"action": "remove-snapshot-ref", "ref-name": name})
	return c.RequireRef(name)
}

// Write adds a snapshot and makes it the current one, unless the columns or the partitioning have changed meanwhile.
func (c *Change) Write(snapshot *Snapshot) *Change {
	c.requirements = append(c.requirements,
		object{"type": "assert-current-schema-id", "current-schema-id": c.table.SchemaID},
		object{"type": "assert-default-spec-id", "default-spec-id": c.table.SpecID})
	c.updates = append(c.updates, object{"action": "add-snapshot", "snapshot": snapshot})
	return c.MoveMain(snapshot.ID)
}

// RemoveSnapshot expires one snapshot. Older catalogs take no more in an update.
func (c *Change) RemoveSnapshot(id int64) *Change {
	c.updates = append(c.updates, object{"action": "remove-snapshots", "snapshot-ids": []int64{id}})
	return c
}

// SetProperty sets one of the table's properties.
func (c *Change) SetProperty(name, value string) *Change {
	c.updates = append(c.updates, object{"action": "set-properties", "updates": object{name: value}})
	return c
}

// Commit makes one change, or several in one transaction. See InDoubt for its errors.
func (c *Client) Commit(ctx context.Context, changes ...*Change) error {
	bodies := make([]object, len(changes))
	for i, change := range changes {
		bodies[i] = object{"identifier": c.identify(change.table.Name), "requirements": change.requirements, "updates": change.updates}
	}
	if len(changes) == 1 {
		return c.call(ctx, http.MethodPost, tablePath(changes[0].table.Name), bodies[0], nil)
	}
	return c.call(ctx, http.MethodPost, "transactions/commit", object{"table-changes": bodies}, nil)
}
