package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"assay/internal/testenv"
)

// authority is a folder with ca.pem, and with server.pem, server.key, assay.pem and assay.key, which it signed.
type authority string

func (a authority) file(name string) string { return filepath.Join(string(a), name) }

func newAuthority(t *testing.T) authority {
	a := authority(t.TempDir())
	write := func(name, kind string, der []byte, err error) {
		testenv.Check(t, err)
		testenv.Check(t, os.WriteFile(a.file(name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	}
	var ca *x509.Certificate
	var caKey *ecdsa.PrivateKey
	for _, name := range []string{"ca", "server", "assay"} {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		testenv.Check(t, err)
		cert := &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(24 * time.Hour),
			IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: ca == nil, BasicConstraintsValid: true,
		}
		if ca == nil {
			ca, caKey = cert, key
		}
		der, err := x509.CreateCertificate(rand.Reader, cert, ca, key.Public(), caKey)
		write(name+".pem", "CERTIFICATE", der, err)
		der, err = x509.MarshalPKCS8PrivateKey(key)
		write(name+".key", "PRIVATE KEY", der, err)
	}
	return a
}

// postgres starts a server that demands TLS, a client certificate and the password, and returns its host and port.
func (a authority) postgres(t *testing.T, password string) string {
	dir, err := os.MkdirTemp("", "assay-tls-") // the server's account cannot enter a t.TempDir
	testenv.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	testenv.Check(t, os.CopyFS(dir, os.DirFS(string(a))))
	testenv.Write(t, dir, map[string]string{
		"password": password, "hba": "hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-full\n",
	})
	testenv.Check(t, os.Chmod(filepath.Join(dir, "server.key"), 0o600))
	account := new(syscall.SysProcAttr)
	if os.Geteuid() == 0 {
		account.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
		mustRun(t, exec.CommandContext(t.Context(), "chown", "-R", "65534", dir))
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(postgresProgram(t, program), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr, cmd.Env = dir, account, []string{"LC_ALL=C", "PATH=/usr/bin:/bin"}
		return cmd
	}
	mustRun(t, command("initdb", "--no-sync", "--username=assay", "--pwfile=password", "--encoding=UTF8", "--auth=scram-sha-256"))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	testenv.Check(t, free.Close())
	options := "-h 127.0.0.1 -k '' -p " + strconv.Itoa(free.Addr().(*net.TCPAddr).Port) + " --fsync=off --hba_file=hba" +
		" --ssl=on --ssl_ca_file=../ca.pem --ssl_cert_file=../server.pem --ssl_key_file=../server.key"
	mustRun(t, command("pg_ctl", "start", "--timeout=300", "--log=log", "--options", options))
	t.Cleanup(func() { mustRun(t, command("pg_ctl", "stop", "--mode=immediate")) })
	return free.Addr().String()
}

// nats starts a server that demands TLS, a client certificate and what the options say, and returns its host and port.
func (a authority) nats(t *testing.T, o *server.Options) string {
	var err error
	o.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{
		CaFile: a.file("ca.pem"), CertFile: a.file("server.pem"), KeyFile: a.file("server.key"), Verify: true,
	})
	testenv.Check(t, err)
	o.Host, o.Port, o.NoSigs, o.NoLog, o.JetStream, o.StoreDir = "127.0.0.1", server.RANDOM_PORT, true, true, true, t.TempDir()
	o.TLSTimeout, o.AuthTimeout = 60, 60
	s, err := server.NewServer(o)
	testenv.Check(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	testenv.Eventually(t, "NATS listens", func() bool { return s.ReadyForConnections(time.Second) })
	return s.Addr().String()
}

// operator returns the options of a server that trusts one operator, and writes assay.creds for a user of its account.
func (a authority) operator(t *testing.T) *server.Options {
	identity := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		pair, err := create()
		testenv.Check(t, err)
		public, err := pair.PublicKey()
		testenv.Check(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		testenv.Check(t, err)
		return token
	}
	operatorKey, operatorID := identity(nkeys.CreateOperator)
	_, systemID := identity(nkeys.CreateAccount)
	accountKey, accountID := identity(nkeys.CreateAccount)
	userKey, userID := identity(nkeys.CreateUser)

	operator, account, accounts := jwt.NewOperatorClaims(operatorID), jwt.NewAccountClaims(accountID), new(server.MemAccResolver)
	sign(operator, operatorKey)
	account.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
	testenv.Check(t, accounts.Store(accountID, sign(account, operatorKey)))
	testenv.Check(t, accounts.Store(systemID, sign(jwt.NewAccountClaims(systemID), operatorKey)))
	seed, err := userKey.Seed()
	testenv.Check(t, err)
	creds, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), accountKey), seed)
	testenv.Check(t, err)
	testenv.Check(t, os.WriteFile(a.file("assay.creds"), creds, 0o600))
	return &server.Options{TrustedOperators: []*jwt.OperatorClaims{operator}, SystemAccount: systemID, AccountResolver: accounts}
}
