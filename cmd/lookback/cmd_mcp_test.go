package main

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"lookback/app/apptest"
)

// documentedTools reads one row of the manual's table of annotations.
func documentedTools(page, annotation string) (names []string) {
	row := regexp.MustCompile(`(?m)^\| ` + annotation + ` \|.*`).FindString(page)
	for _, quoted := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(row, -1) {
		names = append(names, quoted[1])
	}
	return names
}

func TestTheManualRegistersAServerWithItsTools(t *testing.T) {
	page := manual(t, "mcp.md")
	registered := decoded[struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}](t, []byte(codeBlocks(page, "json")[0])).MCPServers["lookback"]
	_, tools := startMCP(t, exec.Command(registered.Command, append(registered.Args, "--home", t.TempDir())...))
	annotated := map[string][]string{}
	for name, tool := range tools {
		annotation := "Only adds"
		if tool.Annotations.ReadOnlyHint {
			annotation = "Read-only"
		} else if *tool.Annotations.DestructiveHint {
			annotation = "Destructive"
		}
		annotated[annotation] = append(annotated[annotation], name)
	}
	require.Len(t, annotated, 3)
	for annotation, names := range annotated {
		require.ElementsMatch(t, documentedTools(page, annotation), names, annotation)
	}
	require.Regexp(t, "list_snapshots.*dry_run.*expected_current_snapshot_id", tools["restore_snapshot"].Description)
}

func TestReadOnlyMCPOffersNoChangingTool(t *testing.T) {
	w := apptest.New(t)
	w.Write("t", "id", "1")
	w.Write("t", "id", "2")
	session, tools := startMCP(t, exec.Command("lookback", "mcp", "--read-only", "--home", w.Home()))
	require.ElementsMatch(t, documentedTools(manual(t, "mcp.md"), "Read-only"), slices.Collect(maps.Keys(tools)))
	_, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "restore_snapshot", Arguments: object{"project": "local", "table": "t", "snapshot_id": "current~1"}})
	require.ErrorContains(t, err, "unknown tool")
	require.Equal(t, []string{"2"}, w.Rows("t", ""))
}
