package team

import (
	"fmt"
	"strings"

	"lookback/app/lists"
	"lookback/app/naming"
	"lookback/catalog"
)

// Each workspace has its own names for a project and for the tables that it restored. Facts have only physical names.

// PhysicalName finds the physical name of a table, also of one that is still being made.
func PhysicalName(tx *catalog.Tx, project, name string) string {
	if record, found := tx.Table(project, name); found {
		return record.Physical
	}
	for _, intent := range tx.UnsettledIn(project) {
		if intent.Table.Name == name {
			return intent.Table.Physical
		}
	}
	return name
}

// physicalOfRef reads a table as an entry writes it. It gives nothing for one of another project.
func (r replica) physicalOfRef(ref string) string {
	name, isOurs := strings.CutPrefix(ref, r.project+"/")
	if !isOurs {
		return ""
	}
	return PhysicalName(r.tx, r.project, name)
}

// ref writes a table as an entry does.
func (r replica) ref(physical string) string { return naming.Of(r.table(physical)).String() }

// table finds a table's record, or makes one up.
func (r replica) table(physical string) catalog.Table {
	record, found := r.tx.Table(r.project, physical)
	if !found || record.Physical != physical {
		record, found = lists.Find(r.tx.Tables(r.project), func(other catalog.Table) bool { return other.Physical == physical })
	}
	if !found {
		return catalog.Table{Project: r.project, Name: FreeName(r.tx, r.project, physical), Physical: physical}
	}
	return record
}

// knownTable is table for a fact that needs a record to hang on.
func (r replica) knownTable(physical string) catalog.Table {
	record := r.table(physical)
	r.tx.PutTable(record)
	return record
}

// FreeName numbers a name that is another table's display name.
func FreeName(tx *catalog.Tx, project, name string) string {
	free := name
	for n := 2; ; n++ {
		if _, taken := tx.Table(project, free); !taken {
			return free
		}
		free = fmt.Sprintf("%s (%d)", name, n)
	}
}
