package desk

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"lookback/app/lists"
	"lookback/gui/grid"
	"lookback/gui/look"
	"lookback/gui/parts"
	"lookback/gui/task"
	"lookback/gui/words"
)

// picker chooses a path. Fyne's own empties a file before it is saved, takes no typed path, and does not follow the
// app's language.
type picker struct {
	*Desk
	dialog *parts.Dialog
	name   *parts.Field
	place  *parts.Text
	list   *grid.List[folderEntry]
	slot   task.Slot
	// entries are all of the folder's, and wanted is the type of those that are listed.
	entries []folderEntry
	wanted  fileType
}

type folderEntry struct {
	name     string
	folder   bool
	bytes    int64
	modified time.Time
}

// PickFile asks for a file that exists. It lists those that hold rows, and those with some other extensions.
func (d *Desk) PickFile(title string, picked func(path string), others ...string) {
	p := d.newPicker(title, "")
	types := parts.NewChoice(readableTypes(others)...)
	types.OnPick, p.wanted = p.show, types.Value()
	p.dialog.Foot.Add(parts.Labelled(words.T("Show"), parts.Row(types)))
	p.open(words.T("Open"), func(path string, exists bool) {
		if !exists {
			p.name.Complain(words.T("There is no such file. Pick one from the list, or type its path."))
			return
		}
		p.dialog.Close()
		picked(path)
	})
}

// PickTarget asks where to save a file, in one of the formats given as extensions. It creates nothing.
func (d *Desk) PickTarget(title, name string, formats []string, picked func(path string)) {
	p := d.newPicker(title, safeFileName(name)+formats[0])
	stem := func() string {
		if extension := filepath.Ext(p.name.Text); slices.Contains(formats, strings.ToLower(extension)) {
			return strings.TrimSuffix(p.name.Text, extension)
		}
		return p.name.Text
	}
	format := parts.NewChoice(parts.Names(formats...)...)
	p.wanted = fileType(formats[0])
	format.OnPick = func(extension string) {
		p.name.SetText(stem() + extension)
		p.show(fileType(extension))
	}
	p.dialog.Foot.Add(parts.Labelled(words.T("Format"), parts.Row(format)))
	var warned string
	p.open(words.T("Save"), func(path string, exists bool) {
		switch {
		case stem() == p.name.Text:
			p.name.SetText(stem() + format.Value())
			p.dialog.Confirm.Tapped(nil)
		case exists && warned != path:
			warned = path
			p.name.Complain(words.T("That file exists. Save again to replace it, or change the name."))
		default:
			p.dialog.Close()
			picked(path)
		}
	})
}

func safeFileName(name string) string {
	return strings.Map(func(letter rune) rune {
		if letter < ' ' || strings.ContainsRune(`/\:*?"<>|`, letter) {
			return '-'
		}
		return letter
	}, name)
}

func (d *Desk) newPicker(title, name string) *picker {
	p := &picker{Desk: d, place: parts.Strong("").Clipped()}
	p.name = parts.NewField(words.T("File name or path"), parts.NewEntry("", name), nil)
	p.list = grid.NewList(
		grid.Field[folderEntry]{Column: grid.Column{Title: words.T("Name"), Width: 200, Stretch: true}, Cell: func(e folderEntry) grid.Cell {
			if e.folder {
				return grid.Cell{Text: e.name, Icon: theme.FolderIcon()}
			}
			return grid.Cell{Text: e.name, Icon: theme.FileIcon()}
		}},
		grid.NumberField(words.T("Size"), func(e folderEntry) string {
			if e.folder {
				return ""
			}
			return words.Size(e.bytes)
		}),
		grid.TextField(words.T("Modified"), func(e folderEntry) string { return words.Time(e.modified.Truncate(time.Second)) }),
	)
	p.name.OnDown = p.list.Focus
	p.list.OnSelect = func() {
		if entry, _ := p.list.Item(); !entry.folder {
			p.name.SetText(entry.name)
		}
	}
	p.list.OnOpen(func(entry folderEntry) {
		if entry.folder {
			p.browse(filepath.Join(p.Folder, entry.name))
		} else {
			p.dialog.Confirm.Tapped(nil)
		}
	})
	home, _ := os.UserHomeDir()
	up := parts.NewButton(words.T("Up"), theme.MoveUpIcon(), func() { p.browse(filepath.Dir(p.Folder)) })
	toHome := parts.NewButton(words.T("Home folder"), theme.HomeIcon(), func() { p.browse(home) })
	p.dialog = d.Dialog(title, parts.Medium, parts.Spread(p.place, up, toHome), Boxed(p.list.Grid, d.RowsThatFit(12, 300)))
	p.dialog.Foot.Add(p.name.Row)
	p.dialog.OnClose = p.slot.Drop
	d.Folder = cmp.Or(d.Folder, documentsIn(home))
	return p
}

// documentsIn is the folder for a person's documents, or else their home.
func documentsIn(home string) string {
	for _, name := range []string{"Documents", "Documentos"} {
		folder := filepath.Join(home, name)
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			return folder
		}
	}
	return home
}

func (p *picker) open(label string, accept func(path string, exists bool)) {
	p.dialog.Ready = func() bool { return p.name.Text != "" }
	p.name.OnEdit = p.dialog.Update
	p.dialog.Ask(label, func() {
		path := p.name.Text
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Folder, path)
		}
		stat := func(context.Context) (os.FileInfo, error) { return os.Stat(path) }
		task.Latest(p.Tasks, &p.slot, "", stat, func(info os.FileInfo, err error) {
			if err == nil && info.IsDir() {
				p.name.SetText("")
				p.browse(path)
				return
			}
			if accept(path, err == nil); p.dialog.Closed() {
				p.Folder = filepath.Dir(path)
			}
		})
	}, p.name.Entry)
	p.dialog.Open(p.name.Entry)
	p.name.TypedShortcut(&fyne.ShortcutSelectAll{})
	p.browse(p.Folder)
}

func (p *picker) browse(folder string) {
	task.Latest(p.Tasks, &p.slot, "", func(context.Context) ([]folderEntry, error) { return readFolder(folder) }, func(entries []folderEntry, err error) {
		if p.dialog.Status.Clear(); err != nil {
			p.dialog.Status.Say(look.Bad, words.T("This folder cannot be read (%s). Pick another.", err))
			return
		}
		p.Folder = folder
		p.place.SetText(folder)
		p.entries = entries
		p.show(p.wanted)
	})
}

// show lists the folders, and the files of one type.
func (p *picker) show(wanted fileType) {
	p.wanted = wanted
	if p.list.Empty = words.T("This folder is empty."); len(p.entries) > 0 {
		p.list.Empty = words.T("No file here is of the chosen type.")
	}
	p.list.Reset(0)
	p.list.SetItems(lists.Where(p.entries, func(e folderEntry) bool { return e.folder || wanted.has(e.name) }))
}

// readFolder lists what is not hidden, folders first.
func readFolder(folder string) ([]folderEntry, error) {
	all, err := os.ReadDir(folder)
	var folders, files []folderEntry
	for _, entry := range all {
		info, err := os.Stat(filepath.Join(folder, entry.Name()))
		switch {
		case err != nil || strings.HasPrefix(entry.Name(), "."):
		case info.IsDir():
			folders = append(folders, folderEntry{entry.Name(), true, 0, info.ModTime()})
		default:
			files = append(files, folderEntry{entry.Name(), false, info.Size(), info.ModTime()})
		}
	}
	return append(folders, files...), err
}
