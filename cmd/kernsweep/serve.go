package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/report/live"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "serve a live, read-only page of the fleet's sweeps and workers",
		Description: `The page has no login: on an address other than loopback, anyone who reaches
it can read the results.

Example:
   kernsweep serve --listen 127.0.0.1:9000`,
		Flags:  redisFlags(&cli.StringFlag{Name: "listen", Usage: "the `ADDR` to listen on", Value: "127.0.0.1:8077"}),
		Action: observed(serve),
	}
}

func serve(c *cli.Context) error {
	if err := checkArguments(c, 0, 0); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(c.Context, "tcp", c.String("listen"))
	if err != nil {
		return badInput(fmt.Errorf("%w; give --listen a free HOST:PORT, such as 127.0.0.1:9000", err))
	}
	pages := live.NewServer(live.Fleet{Pull: pull, Connect: func(ctx context.Context) (*ledger.Ledger, error) {
		request := *c
		request.Context = ctx
		return openLedger(&request)
	}}, listener.Addr())
	if err := pages.Connect(c.Context); exitStatus(err) == exitBadInput {
		return errors.Join(err, listener.Close())
	} else if err != nil {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "%v\nThe page will keep trying.\n", err)
	}
	if _, err := fmt.Fprintf(c.App.Writer, "http://%s/\n", listener.Addr()); err != nil {
		return errors.Join(err, listener.Close(), pages.Close())
	}

	server := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(c.Context, func() { _ = server.Close() }) // Serve returns what matters
	if err = server.Serve(listener); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	return errors.Join(err, pages.Close())
}
