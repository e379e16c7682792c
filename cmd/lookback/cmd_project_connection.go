package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lookback/app/projects"
	"lookback/app/source"
	"lookback/engines"
	"lookback/engines/errs"
)

const connectionHelp = `URL is starrocks://user@host:9030/catalog/database, databend://user@host:3307/database
or iceberg+https://host/path?namespace=sales. For an Iceberg catalog, the password is its token or OAuth secret.
A password is never part of it. It is asked for and kept in the OS keyring, or read from LOOKBACK_PASSWORD_<PROJECT>.
A StarRocks project with --catalog reverts and mends through that Iceberg REST catalog. The catalog's own token or
secret is asked for with --ask-catalog-password, or read from LOOKBACK_CATALOG_PASSWORD_<PROJECT>.`

type connectionOptions struct {
	command                    *cobra.Command
	given                      engines.Connection
	askPassword, passwordStdin bool
	askCatalogPassword         bool
	skipTest                   bool
}

func (o *connectionOptions) addTo(command *cobra.Command) {
	o.command = command
	flags := command.Flags()
	flags.BoolVar(&o.given.TLS, "tls", false, "encrypt the connection, and verify the server's certificate")
	flags.StringVar(&o.given.CAFile, "ca-file", "", "trust the authorities in this PEM `FILE` instead of the system's; implies --tls")
	flags.DurationVar(&o.given.ConnectTimeout, "connect-timeout", 0, "how long to wait for the server (default "+engines.DefaultConnectTimeout.String()+")")
	flags.DurationVar(&o.given.QueryTimeout, "query-timeout", 0, "how long one statement may run (default "+engines.DefaultQueryTimeout.String()+")")
	flags.BoolVar(&o.askPassword, "ask-password", false, "ask for the password")
	flags.BoolVar(&o.passwordStdin, "password-stdin", false, "read the password from the first line of standard input")
	flags.StringVar(&o.given.Catalog, "catalog", "", "revert and mend through the Iceberg catalog at this `URL`, which is behind StarRocks; empty for none")
	flags.BoolVar(&o.askCatalogPassword, "ask-catalog-password", false, "ask for that catalog's token or secret")
	flags.BoolVar(&o.skipTest, "no-test", false, "save the connection without trying it")
}

// over changes what the flags name in a connection, and its URL if one is given.
func (o *connectionOptions) over(connection engines.Connection, url string) *engines.Connection {
	changed := o.command.Flags().Changed
	if url != "" {
		connection.URL = url
	}
	if changed("catalog") {
		connection.Catalog = o.given.Catalog
	}
	if changed("tls") {
		connection.TLS = o.given.TLS
	}
	if changed("ca-file") {
		connection.CAFile = o.given.CAFile
	}
	if changed("connect-timeout") {
		connection.ConnectTimeout = o.given.ConnectTimeout
	}
	if changed("query-timeout") {
		connection.QueryTimeout = o.given.QueryTimeout
	}
	return &connection
}

// saveConnection runs save, and again with a password if the server wants one and there is a person to ask.
func (c *cli) saveConnection(ctx context.Context, request projects.Request, options connectionOptions,
	save func(context.Context, projects.Request) (projects.Project, error),
) (projects.Project, error) {
	request.SkipTest = options.skipTest
	if options.askCatalogPassword {
		if !c.interactive() {
			return projects.Project{}, errs.New(errs.BadInput, "--ask-catalog-password needs a terminal; set %s", source.CatalogPasswordVariable(request.Name))
		}
		password, err := c.askPassword("the catalog of " + request.Name)
		if err != nil {
			return projects.Project{}, err
		}
		request.CatalogPassword = &password
	}
	switch {
	case options.passwordStdin:
		line, _ := c.answers.ReadString('\n')
		request.Password = new(strings.TrimRight(line, "\r\n"))
		return save(ctx, request)
	case options.askPassword && !c.interactive():
		return projects.Project{}, errs.New(errs.BadInput, "--ask-password needs a terminal; use --password-stdin, or set %s", source.PasswordVariable(request.Name))
	case !options.askPassword:
		project, err := save(ctx, request)
		if !errs.Is(err, errs.AccessDenied) || !c.interactive() || os.Getenv(source.PasswordVariable(request.Name)) != "" {
			return project, err
		}
	}
	password, err := c.askPassword(request.Name)
	if err != nil {
		return projects.Project{}, err
	}
	request.Password = &password
	return save(ctx, request)
}

func newProjectAddCommand(c *cli) *cobra.Command {
	var options connectionOptions
	command := &cobra.Command{
		Use:   "add NAME [URL]",
		Short: "Add a local project, or one database on a server",
		Long:  "Add a local project or, with a URL, one database on a server.\n" + connectionHelp,
		Example: `  lookback project add finance
  lookback project add lake starrocks://steward@lake.example.com:9030/iceberg/sales --tls`,
		Args: cobra.RangeArgs(1, 2),
		RunE: c.action(func(ctx context.Context, args []string) error {
			request := projects.Request{Name: args[0]}
			if len(args) > 1 {
				request.Connection = options.over(engines.Connection{}, args[1])
			} else if options.given.Catalog != "" {
				return errs.New(errs.BadInput, "--catalog goes with a StarRocks URL; to use the catalog alone, give its URL after the project's name")
			}
			project, err := c.saveConnection(ctx, request, options, c.app.Projects.Add)
			return c.emit(project, err, func() { c.printProject("Added", project) })
		}),
	}
	options.addTo(command)
	return command
}

func newProjectEditCommand(c *cli) *cobra.Command {
	var options connectionOptions
	command := &cobra.Command{
		Use:               "edit NAME [URL]",
		Short:             "Change a project's connection or password",
		Long:              "Change a project's connection or password. What is not given stays as it is.\n" + connectionHelp,
		Example:           "  lookback project edit lake --ask-password\n  lookback project edit lake --ca-file company-ca.pem",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: c.complete(projectNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			project, err := c.app.Projects.Find(ctx, args[0])
			if err != nil {
				return err
			}
			request := projects.Request{Name: args[0]}
			if project.Connection != nil {
				request.Connection = options.over(*project.Connection, argument(args, 1))
			}
			project, err = c.saveConnection(ctx, request, options, c.app.Projects.EditConnection)
			return c.emit(project, err, func() { c.printProject("Changed", project) })
		}),
	}
	options.addTo(command)
	return command
}

func newProjectTestCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:               "test NAME",
		Short:             "Try a project's connection, and say what the server can do",
		Example:           "  lookback project test lake",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.complete(projectNames),
		RunE: c.action(func(ctx context.Context, args []string) error {
			test, err := c.app.Projects.TestConnection(ctx, projects.Request{Name: args[0]})
			return c.emit(test, err, func() {
				c.out.say("Connected: %s", test.Version)
				c.tell(test.Notes...)
			})
		}),
	}
}
