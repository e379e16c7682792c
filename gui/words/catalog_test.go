package words

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lookback/assets"
)

var update = flag.Bool("update", false, "give each new format an empty translation, and drop those no longer used")

// source says where formats are: in which folders, and in which arguments of which package's functions.
type source struct {
	catalog, pkg string
	folders      []string
	formatsAt    map[string][]int
}

var (
	windowSource = source{assets.WindowCatalog, "words", []string{"gui"}, map[string][]int{"T": {0}, "N": {1, 2}}}
	coreSource   = source{assets.CoreCatalog, "engines", []string{"app", "catalog", "engines", "preview"},
		map[string][]int{"Say": {0}, "Errorf": {1}, "Plural": {1, 2}}}
	// neverShown are the folders whose sentences never reach the window.
	neverShown = []string{"apptest", "calls", "ducktest", "enginetest", "mcp", "rest", "testserver"}
)

func TestTheWindowIsTranslated(t *testing.T) { checkCatalog(t, windowSource) }
func TestTheCoreIsTranslated(t *testing.T)   { checkCatalog(t, coreSource) }

func checkCatalog(t *testing.T, s source) {
	have, want := assets.Translations(string(Portuguese), s.catalog), map[string]string{}
	formats := s.formats(t)
	require.Greater(t, len(formats), 100, "the search for formats is broken")
	for _, format := range formats {
		want[format] = have[format]
	}
	if *update {
		var file bytes.Buffer
		encoder := json.NewEncoder(&file)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		require.NoError(t, encoder.Encode(want))
		require.NoError(t, os.WriteFile(filepath.Join("..", "..", "assets", "translations", string(Portuguese), s.catalog), file.Bytes(), 0o600))
		return
	}
	for english := range have {
		if _, used := want[english]; !used {
			t.Errorf("no longer used: %q", english)
		}
	}
	for english, portuguese := range want {
		if portuguese == "" {
			t.Errorf("not translated: %q", english)
		} else {
			assert.Equal(t, arguments(english), arguments(portuguese), "the arguments of %q", english)
		}
	}
}

// arguments gives the verb of each argument that a format uses, by position.
func arguments(format string) map[int]string {
	verbs, next := map[int]string{}, 1
	for _, parts := range verb.FindAllStringSubmatch(format, -1) {
		if position, err := strconv.Atoi(parts[1]); err == nil {
			next = position
		}
		if parts[2] != "%" {
			verbs[next] = parts[2]
			next++
		}
	}
	return verbs
}

func (s source) formats(t *testing.T) (formats []string) {
	for _, folder := range s.folders {
		require.NoError(t, filepath.WalkDir(filepath.Join("..", "..", folder), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && slices.Contains(neverShown, entry.Name()):
				return filepath.SkipDir
			case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
				formats = append(formats, s.formatsIn(t, path)...)
			}
			return err
		}))
	}
	return formats
}

func (s source) formatsIn(t *testing.T, path string) (formats []string) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			continue
		}
		for _, at := range s.formatsAt[s.callee(file, call)] {
			if format, isLiteral := literal(call.Args[at]); isLiteral {
				formats = append(formats, format)
			} else {
				t.Errorf("%s: the format is not a string literal", positions.Position(call.Pos()))
			}
		}
	}
	return formats
}

// callee names the function that is called, if it is one of the source's package.
func (s source) callee(file *ast.File, call *ast.CallExpr) string {
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		if file.Name.Name == s.pkg {
			return fun.Name
		}
	case *ast.SelectorExpr:
		if pkg, isName := fun.X.(*ast.Ident); isName && pkg.Name == s.pkg {
			return fun.Sel.Name
		}
	}
	return ""
}

func literal(expression ast.Expr) (string, bool) {
	switch e := expression.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(e.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, leftOK := literal(e.X)
		right, rightOK := literal(e.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}
