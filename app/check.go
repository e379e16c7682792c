package app

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"lookback/catalog"
	"lookback/engines"
)

// DamagedSnapshot is a snapshot that cannot be read whole.
type DamagedSnapshot struct {
	Table      string   `json:"table"`
	SnapshotID string   `json:"snapshot_id"`
	Files      []string `json:"files"`
}

// Checked is the result of Check. It is returned beside a Damaged error too.
type Checked struct {
	OK             bool              `json:"ok"`
	CatalogRecords int               `json:"catalog_records"`
	AuditRecords   uint64            `json:"audit_records"`
	Files          int               `json:"files"`
	Damaged        []DamagedSnapshot `json:"damaged"`
	// LeftoversCleared counts the files and folders of interrupted work that were removed.
	LeftoversCleared int   `json:"leftovers_cleared"`
	FreedBytes       int64 `json:"freed_bytes"`
	// UnknownOutcomes counts the audit entries that are still waiting for a server to settle them.
	UnknownOutcomes int `json:"unknown_outcomes"`
}

// Check verifies the catalog, the audit chain and every stored file. If all is sound, it clears the leftovers of
// interrupted work; otherwise it removes nothing.
func (a *App) Check(ctx context.Context) (result Checked, err error) {
	result.Damaged = []DamagedSnapshot{}
	if result.CatalogRecords, err = catalog.Read(ctx, a.catalog, (*catalog.Tx).Check); err != nil {
		return result, err
	}
	if _, err := a.VerifyAudit(ctx, ""); err != nil {
		return result, err
	}
	if err := a.checkFiles(ctx, &result); err != nil {
		return result, err
	}
	_ = a.Settle(ctx) // a server that cannot be asked leaves its outcomes unknown, which is counted below
	folders, clearing := a.db.ClearLeftovers()
	freed, err := a.collect(ctx)
	if err = cmp.Or(clearing, err); err != nil {
		return result, err
	}
	result.LeftoversCleared, result.FreedBytes = folders+freed.Files, freed.Bytes
	chain, err := a.VerifyAudit(ctx, "")
	notices, listing := a.Notices(ctx)
	for _, notice := range notices.Notices {
		if notice.Kind == NoticeOutcomeUnknown {
			result.UnknownOutcomes++
		}
	}
	err = cmp.Or(err, listing)
	result.AuditRecords, result.OK = chain.Records, err == nil
	return result, err
}

func (a *App) checkFiles(ctx context.Context, result *Checked) error {
	checked, err := a.store.Check(ctx, a.versions(ctx))
	if result.Files = checked.Files; err != nil || len(checked.Damaged) == 0 {
		return err
	}
	var names []string
	err = a.catalog.View(ctx, func(tx *catalog.Tx) error {
		for _, project := range tx.Projects() {
			for _, record := range tx.Tables(project.Name) {
				table := TableRef{Project: project.Name, Name: record.Name}.String()
				for id, version := range storedVersions(tx, record) {
					if files, damaged := checked.Damaged[version]; damaged {
						result.Damaged = append(result.Damaged, DamagedSnapshot{Table: table, SnapshotID: id, Files: files})
						names = append(names, table+" "+engines.ShortID(id))
					}
				}
			}
		}
		return nil
	})
	return cmp.Or(err, engines.Errorf(engines.Damaged, "stored files are damaged or missing, so these snapshots cannot be read: %s; put the files back from a backup, or remove the copies and pull them again",
		engines.QuoteList(names, 20)))
}

// storedVersions visits the id and the version of each of a table's snapshots whose rows are on this computer.
func storedVersions(tx *catalog.Tx, record catalog.Table) iter.Seq2[string, string] {
	histories := record.Histories()
	if own, isLocal := tx.LocalTable(record.Project, record.Physical); isLocal && !slices.Contains(histories, own.History) {
		histories = append(histories, own.History)
	}
	return func(yield func(id, version string) bool) {
		for _, history := range histories {
			snapshots := tx.Snapshots(history, 0)
			for _, c := range tx.Copies(history) {
				snapshots = append(snapshots, engines.Snapshot{ID: c.Snapshot.ID, Version: c.Version})
			}
			for _, s := range snapshots {
				if s.Version != "" && !yield(s.ID, s.Version) {
					return
				}
			}
		}
	}
}
