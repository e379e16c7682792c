package main

import (
	"context"

	"github.com/spf13/cobra"

	"lookback/app/projects"
)

func newProjectCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use:   "project",
		Short: "Add, list, test, edit, lock, share and remove projects",
		Args:  cobra.NoArgs,
		RunE:  c.action(c.listProjects),
	}
	command.AddCommand(
		newProjectAddCommand(c),
		&cobra.Command{Use: "list", Short: "List the projects", Example: "  lookback project list", Args: cobra.NoArgs, RunE: c.action(c.listProjects)},
		newProjectTestCommand(c), newProjectEditCommand(c),
		newProjectLockCommand(c, true), newProjectLockCommand(c, false),
		newProjectShareCommand(c), newProjectUnshareCommand(c), newProjectRemoveCommand(c))
	return command
}

func (c *cli) listProjects(ctx context.Context, _ []string) error {
	list, err := c.app.Projects.ListFresh(ctx)
	return c.emit(list, err, func() {
		g := newGrid("Project", "Kind", ">Retention", "Nightly cleanup", "Locked", "URL")
		for _, project := range list.Projects {
			g.add(plain(project.Name), plain(project.Kind), plain(days(project.RetentionDays)), when(project.Nightly, "on"), when(project.Locked, "locked"), plain(project.URL))
		}
		c.out.grid(g)
		for _, project := range list.Projects {
			if project.Shared {
				c.out.say("Project %s is shared.", project.Name)
			}
			if project.Lock != nil {
				c.out.say("Project %s is %s.", project.Name, project.Lock.Description)
			}
		}
	})
}

func newProjectLockCommand(c *cli, lock bool) *cobra.Command {
	verb, short := "unlock", "Allow changes to a project again"
	if lock {
		verb, short = "lock", "Refuse, in this workspace or its team, all that changes a project's data or gives up its history"
	}
	request := projects.LockRequest{Locked: lock}
	command := &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Example:           "  lookback project " + verb + " demo",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.complete(projectNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			request.Project = args[0]
			project, err := c.app.Projects.Lock(ctx, request)
			if c.shouldAsk(err, request.Confirm) {
				request.Confirm = c.askName(ctx, request.Project)
				project, err = c.app.Projects.Lock(ctx, request)
			}
			return c.emit(project, err, func() {
				c.out.say("Project %s is %sed.", project.Name, verb)
				c.tell(project.Notes...)
			})
		}),
	}
	addReason(command, &request.Reason)
	if !lock {
		command.Flags().StringVar(&request.Confirm, "confirm", "", "the project's `NAME`, if somebody else locked it")
	}
	return command
}

func newProjectRemoveCommand(c *cli) *cobra.Command {
	var confirm string
	command := &cobra.Command{
		Use:               "remove NAME",
		Short:             "Forget a project, with its local tables and copies; nothing on a server is touched",
		Example:           "  lookback project remove demo --confirm demo",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.complete(projectNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			removed, err := c.app.Projects.Remove(ctx, args[0], confirm)
			if c.shouldAsk(err, confirm) {
				removed, err = c.app.Projects.Remove(ctx, args[0], c.askName(ctx, args[0]))
			}
			return c.emit(removed, err, func() {
				c.out.say("Removed project %s.", removed.Removed)
				c.tell(removed.Notes...)
			})
		}),
	}
	command.Flags().StringVar(&confirm, "confirm", "", "the project's `NAME`, if it has local tables or copies")
	return command
}

func (c *cli) printProject(verb string, project projects.Project) {
	c.out.say("%s project %s (%s).", verb, project.Name, project.Kind)
	c.tell(project.Notes...)
}
