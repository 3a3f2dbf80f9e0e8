package ledger

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Address says how to reach Redis.
type Address struct {
	// URL is redis://, rediss:// or unix://. With master_name in its query it names Sentinels.
	URL string
	// Password is used if the URL has none.
	Password string
	// CA, Cert and Key are PEM files for rediss://, each optional.
	CA, Cert, Key string
}

// AddressError says that an Address is unusable. It never quotes the URL, which
// may hold a password where no parser can find it.
type AddressError struct{ error }

var errURL = errors.New("the Redis URL is malformed; write redis://[[USER]:PASSWORD@]HOST[:PORT][/DB] (rediss:// for TLS), " +
	"with any of /?#@% in the password percent-encoded, or set KERNSWEEP_REDIS_PASSWORD")

// dialer makes clients of one Redis.
type dialer struct {
	// place names the server in messages, without secrets.
	place string
	dial  func() *redis.Client
}

func (a Address) dialer() (dialer, error) {
	parsed, err := url.Parse(a.URL)
	// An @ past the host means that a password's tail was taken for something else.
	if err != nil || parsed.Opaque != "" || parsed.Fragment != "" || strings.Contains(parsed.Path+parsed.RawQuery, "@") {
		return dialer{}, errURL
	}
	if parsed.Query().Has("master_name") {
		options, err := redis.ParseFailoverURL(a.URL)
		if err != nil {
			return dialer{}, errURL
		}
		options.Password = cmp.Or(options.Password, a.Password)
		if options.TLSConfig != nil {
			options.TLSConfig.ServerName = "" // each Sentinel, and the master, has its own
		}
		place := fmt.Sprintf("%s (master %s)", strings.Join(options.SentinelAddrs, ", "), options.MasterName)
		return dialer{place, func() *redis.Client { return redis.NewFailoverClient(new(*options)) }}, a.secure(options.TLSConfig)
	}
	options, err := redis.ParseURL(a.URL)
	if err != nil {
		return dialer{}, errURL
	}
	options.Password = cmp.Or(options.Password, a.Password)
	options.DialerRetries = 1
	return dialer{options.Addr, func() *redis.Client { return redis.NewClient(new(*options)) }}, a.secure(options.TLSConfig)
}

// secure adds the address's certificates to config, which is nil without TLS.
func (a Address) secure(config *tls.Config) error {
	if config == nil && a.CA+a.Cert+a.Key != "" {
		return errors.New("a certificate is given for Redis, but its URL does not use TLS; start it with rediss://")
	}
	if a.CA != "" {
		pem, err := os.ReadFile(a.CA)
		if err != nil {
			return fmt.Errorf("--redis-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("--redis-ca: %s holds no PEM certificate", a.CA)
		}
	}
	if a.Cert+a.Key != "" {
		pair, err := tls.LoadX509KeyPair(a.Cert, a.Key)
		if err != nil {
			return fmt.Errorf("--redis-cert and --redis-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}
