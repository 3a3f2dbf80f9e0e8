package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/ledger"
)

const defaultRedis = "redis://127.0.0.1:6379"

// redisFlags returns a fleet command's own flags, and those that lead to Redis.
func redisFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		// DefaultText keeps a password in the variable out of the help.
		&cli.StringFlag{Name: "redis", EnvVars: []string{"KERNSWEEP_REDIS"}, Usage: "the `URL` of the fleet's Redis", Value: defaultRedis, DefaultText: defaultRedis},
		&cli.PathFlag{Name: "redis-ca", EnvVars: []string{"KERNSWEEP_REDIS_CA"}, Usage: "trust the authority in this PEM `FILE` for rediss://"},
		&cli.PathFlag{Name: "redis-cert", EnvVars: []string{"KERNSWEEP_REDIS_CERT"}, Usage: "show Redis the certificate in this PEM `FILE`"},
		&cli.PathFlag{Name: "redis-key", EnvVars: []string{"KERNSWEEP_REDIS_KEY"}, Usage: "the PEM `FILE` with that certificate's key"},
	)
}

// openLedger connects to the Redis that redisFlags name.
func openLedger(c *cli.Context) (*ledger.Ledger, error) {
	l, err := ledger.Open(c.Context, ledger.Address{
		URL: c.String("redis"), Password: os.Getenv("KERNSWEEP_REDIS_PASSWORD"),
		CA: c.Path("redis-ca"), Cert: c.Path("redis-cert"), Key: c.Path("redis-key"),
	})
	if _, unusable := errors.AsType[ledger.AddressError](err); unusable {
		return nil, badInput(err)
	}
	if errors.Is(err, ledger.ErrUnreachable) {
		return nil, fmt.Errorf("%w\nStart one with `redis-server --appendonly yes`, or name another with --redis. `kernsweep run` needs no server", err)
	}
	return l, err
}

// connected runs a fleet command that takes from least to most arguments.
func connected(least, most int, action func(*cli.Context, *ledger.Ledger) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := checkArguments(c, least, most); err != nil {
			return err
		}
		l, err := openLedger(c)
		if err != nil {
			return err
		}
		return errors.Join(sweepError(action(c, l)), l.Close())
	}
}

// sweepError marks an unknown sweep as bad input.
func sweepError(err error) error {
	if errors.Is(err, ledger.ErrNoSweep) {
		return badInput(err)
	}
	return err
}
