package help

import "lookback/gui/words"

func guide() []topic {
	return []topic{
		{words.T("Is anything wrong?"),
			words.T("Click a project. Health lists its tables, worst first. Click a finding to see its rows. If the write was expected, press Accept.")},
		{words.T("Repair a bad load"),
			words.T("Below a finding's rows are its repairs, and the main button is the narrowest. Read the plan, type the table's name, and confirm. Undo takes it back.")},
		{words.T("See what a write changed"),
			words.T("Open the table, select the write under Snapshots, and press See what changed. Hold Shift and pick a second snapshot to compare the two.")},
		{words.T("Find the write that did the damage"),
			words.T("Under Data, select a row and press Row history, or press When did this start? and describe the wrong rows. Under Snapshots, chart a column's total or NULLs.")},
		{words.T("See a table as it was"),
			words.T("Under Data, pick a snapshot in As of. Search or filter its rows, and select cells to see their sum. Right-click a cell to hide, freeze or add up its column.")},
		{words.T("Put a table back"),
			words.T("Undo this write takes out one write and keeps the later ones. Revert / Restore returns the whole table to a snapshot, or makes a new table of it.")},
		{words.T("Put several tables back"),
			words.T("Tick them under Health, press Put back, and give a time. Undo all takes that back as one.")},
		{words.T("Protect a project before a reload"),
			words.T("Under Tables, press Create Checkpoint. If the reload goes wrong, press Restore all. Release the checkpoint afterwards, since it takes storage.")},
		{words.T("Compare a test table with production"),
			words.T("Press Compare… below the tree, and choose a table or a file for each side. Tolerance… lets rounding, letter case and renamed columns pass.")},
		{words.T("See where a load hit"),
			words.T("In a diff, pick a column in Group by. Select one of its values to list just those rows.")},
		{words.T("Find when rows vanished"),
			words.T("Under Data, press When did they vanish? and describe the rows that you miss.")},
		{words.T("Ask in SQL"),
			words.T("Press SQL below the tree, choose a project and a time, and write one SELECT over its tables. It changes nothing.")},
		{words.T("Work offline"),
			words.T("In a server's project, choose Work offline. It shows what is on this computer, and pulls the rest.")},
		{words.T("Load or compare files"),
			words.T("Drop one file on the window to load it, or two to compare them. Each later load into a table becomes a snapshot.")},
		{words.T("Show who did what"),
			words.T("Audit lists every operation. Report, under Health, saves one file with what was found and done.")},
	}
}

func glossary() []topic {
	return []topic{
		{words.T("Audit log"), words.T("The record of who did what. Its entries are chained by hashes, so an edit to one shows.")},
		{words.T("Bundle"), words.T("One file with snapshots of a table, to open on another computer.")},
		{words.T("Checkpoint"), words.T("A hold on the current snapshot of every table in a project, under one name.")},
		{words.T("Cleanup"), words.T("Removes, for good, the snapshots that are past their retention and that nothing holds.")},
		{words.T("Diff"), words.T("The rows that were added, removed or changed between two snapshots.")},
		{words.T("Finding"), words.T("Something about a write that is out of line with the table's past. It stays open until it is put right or accepted.")},
		{words.T("Hold"), words.T("A name on a snapshot that keeps it from cleanup until it is released. Each hold says what really protects it.")},
		{words.T("Housekeeping"), words.T("A snapshot that a server made for itself. It changes no row.")},
		{words.T("Key"), words.T("The columns that identify a row. With no key, a changed row counts as one removed and one added.")},
		{words.T("Lock"), words.T("Makes Lookback refuse to change a project's tables. It does not bind other SQL clients.")},
		{words.T("Project"), words.T("One database on a server, or a group of tables on this computer.")},
		{words.T("Pull"), words.T("Copies a server's snapshot to this computer, where it works offline.")},
		{words.T("Restore"), words.T("Makes a new table from a snapshot, and leaves the original alone.")},
		{words.T("Retention"), words.T("How long a snapshot is kept after it stops being the current one.")},
		{words.T("Revert"), words.T("Returns a whole table to a snapshot, which discards every later write.")},
		{words.T("Safety snapshot"), words.T("The table as it was just before Lookback changed it. Undo goes back to it.")},
		{words.T("Snapshot"), words.T("The state in which one write left a table.")},
		{words.T("Tolerance"), words.T("How far two numbers may be apart and still pass as equal: an amount, or a share of the earlier one.")},
	}
}
