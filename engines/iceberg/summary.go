package iceberg

import "strconv"

// totals is what a snapshot's summary counts of some files.
type totals struct {
	dataFiles, records, bytes                     int64
	deleteFiles, positionDeletes, equalityDeletes int64
}

func (p plan) totals() totals {
	sum := totals{dataFiles: int64(len(p.data)), deleteFiles: int64(len(p.deletes))}
	for _, f := range p.data {
		sum.records += f.Count()
		sum.bytes += f.FileSizeBytes()
	}
	for _, f := range p.deletes {
		size := f.FileSizeBytes()
		if own := f.ContentSizeInBytes(); own != nil {
			size = *own // deletion vectors share a file
		}
		sum.bytes += size
		if f.isEquality() {
			sum.equalityDeletes += f.Count()
		} else {
			sum.positionDeletes += f.Count()
		}
	}
	return sum
}

// summary has the totals that the next writer carries on from.
func (w *write) summary(live plan) map[string]string {
	added, removed, total := w.added.totals(), w.removed.totals(), live.totals()
	summary := map[string]string{"operation": "overwrite", "engine-name": "lookback"}
	if added.dataFiles == 0 {
		summary["operation"] = "delete"
	} else if removed.dataFiles == 0 {
		summary["operation"] = "append"
	}
	if w.operationID != "" {
		summary[operationIDKey] = w.operationID
	}
	for name, number := range map[string]int64{
		"added-data-files":         added.dataFiles,
		"added-records":            added.records,
		"added-files-size":         added.bytes,
		"deleted-data-files":       removed.dataFiles,
		"deleted-records":          removed.records,
		"removed-files-size":       removed.bytes,
		"removed-delete-files":     removed.deleteFiles,
		"removed-position-deletes": removed.positionDeletes,
		"total-data-files":         total.dataFiles,
		"total-records":            total.records,
		"total-files-size":         total.bytes,
		"total-delete-files":       total.deleteFiles,
		"total-position-deletes":   total.positionDeletes,
		"total-equality-deletes":   total.equalityDeletes,
	} {
		summary[name] = strconv.FormatInt(number, 10)
	}
	return summary
}
