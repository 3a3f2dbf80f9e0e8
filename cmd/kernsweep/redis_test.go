//go:build unix

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/redistest"
)

var tiny = []string{"task=1..4", "item=1..2"}

func TestRedisSetUps(t *testing.T) {
	together(t, map[string]func(*testing.T){
		"none":     testNoRedis,
		"ACL user": testACLUser,
		"TLS":      testTLS,
		"evicting": testEvictingRedis,
		"full":     testFullRedis,
	})
}

func testNoRedis(t *testing.T) {
	s := newSite(t)
	for _, args := range [][]string{{"worker"}, {"status"}, drillArgs("submit", tiny)} {
		contains(t, s.run(exitRunTime, args...).stderr(), "cannot reach Redis", "redis-server --appendonly yes", "kernsweep run")
	}
}

func testACLUser(t *testing.T) {
	const secret = "s3cr3t"
	f := newFleet(t)
	client := f.server.Client()
	rules := "ACL SETUSER sweeper on >" + secret + "/@# " + ledger.Permissions
	for _, command := range []string{rules, "ACL SETUSER reader on >" + secret + " +@read", "ACL SETUSER default off"} {
		var args []any
		for word := range strings.FieldsSeq(command) {
			args = append(args, word)
		}
		must(client.Do(t.Context(), args...).Result())
	}
	url := func(login string) string { return "redis://" + login + "@" + f.server.Addr }
	f.connect(ledger.Address{URL: url("sweeper:" + secret + "%2F%40%23")})
	f.env = append(f.env, "KERNSWEEP_LOG=debug")
	id, worker := f.submit(tiny), f.worker()
	f.finishes(id, tiny)

	report := f.run(0, "report", id, "--out", "out")
	shown := []*process{worker, report, f.run(0, "status"), f.run(0, "worker", "--help"), f.run(0, "delete", id)}
	for login, message := range map[string]string{"sweeper:" + secret: "refused the login", "reader:" + secret: ledger.Permissions} {
		p := f.run(exitRunTime, "status", "--redis", url(login))
		contains(t, p.stderr(), message)
		shown = append(shown, p)
	}
	for _, login := range []string{"sweeper:" + secret + "/@#", ":" + secret + "%zz", ":1#" + secret, ":1/" + secret, ":1?" + secret} {
		shown = append(shown, f.run(exitBadInput, "status", "--redis", url(login)))
	}
	f.env = append(f.env, "KERNSWEEP_REDIS_PASSWORD="+secret+"/@#")
	shown = append(shown, f.run(0, "status", "--redis", url("sweeper")))

	var texts []string
	for _, p := range shown {
		texts = append(texts, p.stdout(), p.stderr())
	}
	for _, name := range must(filepath.Glob(filepath.Join(report.command.Dir, "out", "*.*"))) {
		texts = append(texts, string(must(os.ReadFile(name))))
	}
	for _, text := range texts {
		if strings.Contains(text, secret) || strings.Contains(text, "NOPERM") && !strings.Contains(text, ledger.Permissions) {
			t.Errorf("the password is shown, or a permission is missing:\n%s", text)
		}
	}
}

// writeCertificate makes a self-signed certificate for 127.0.0.1.
func writeCertificate(t *testing.T) (certificate, key string) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private))),
		write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
}

func testTLS(t *testing.T) {
	certificate, key := writeCertificate(t)
	f := &fleet{site: newSite(t), server: redistest.Start(t, "--port", "0", "--tls-port", "PORT",
		"--tls-cert-file", certificate, "--tls-key-file", key, "--tls-ca-cert-file", certificate)}
	url := "rediss://" + f.server.Addr
	contains(t, f.run(exitRunTime, "status", "--redis", url).stderr(), "not trusted", "--redis-ca")
	contains(t, f.run(exitBadInput, "status", "--redis", f.server.URL, "--redis-ca", certificate).stderr(), "rediss://")
	f.connect(ledger.Address{URL: url, CA: certificate, Cert: certificate, Key: key})
	f.env = append(f.env, "KERNSWEEP_REDIS_CERT="+certificate, "KERNSWEEP_REDIS_KEY="+key)
	f.worker()
	f.finishes(f.submit(tiny), tiny)
}

func testEvictingRedis(t *testing.T) {
	f := newFleet(t, "--maxmemory-policy", "allkeys-lru")
	for _, args := range [][]string{{"worker"}, drillArgs("submit", tiny)} {
		contains(t, f.run(exitRunTime, args...).stderr(), "allkeys-lru", "config set maxmemory-policy noeviction")
	}
}

func testFullRedis(t *testing.T) {
	f := newFleet(t)
	client := f.server.Client()
	id, worker := f.submit(slow), f.worker("--jobs", "2")
	f.awaitSolves(2)
	must(client.ConfigSet(t.Context(), "maxmemory", "1").Result())
	worker.says("cannot commit yet")
	contains(t, worker.stderr(), "is full; raise its maxmemory")
	contains(t, f.run(0, "status", id).stdout(), "is full")
	contains(t, f.run(exitRunTime, drillArgs("submit", tiny)...).stderr(), "too full for this sweep")

	idle := f.worker()
	idle.says("is full")
	commands := func() int {
		return must(strconv.Atoi(client.InfoMap(t.Context(), "stats").Item("Stats", "total_commands_processed")))
	}
	before, start := commands(), time.Now()
	time.Sleep(2 * time.Second)
	if rate := float64(commands()-before) / time.Since(start).Seconds(); rate > 500 {
		t.Errorf("the workers spin, at %.0f commands a second", rate)
	}
	must(client.ConfigSet(t.Context(), "maxmemory", "0").Result())
	f.finishes(id, slow)
}
