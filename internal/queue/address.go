package queue

import (
	"net/url"
	"os"
	"strings"

	"github.com/nats-io/nats.go"

	"assay/internal/fault"
)

// These errors quote nothing of the address: a password with a stray delimiter may end up in any part of it.
var (
	errServers = fault.Inputf("the URL must look like tls://user:password@host:4222; " +
		"in a password, write / ? # , and %% as %%2F %%3F %%23 %%2C and %%25")
	errFiles = fault.Inputf("after its ?, the URL may have only ca=FILE, cert=FILE with key=FILE, and creds=FILE, joined by &; " +
		"in a password, write ? as %%3F")
)

// parseAddress splits an address into its servers and the options for the files that it names,
// as in tls://a:4222,tls://b:4222?ca=/ca.pem&creds=/assay.creds.
func parseAddress(address string) (servers string, options []nats.Option, err error) {
	servers, query, _ := strings.Cut(address, "?")
	files, err := url.ParseQuery(query)
	if err != nil || files.Has("cert") != files.Has("key") {
		return "", nil, errFiles
	}
	for name := range files {
		file := files.Get(name)
		switch name {
		case "ca":
			options = append(options, nats.RootCAs(file))
		case "cert":
			options = append(options, nats.ClientCert(file, files.Get("key")))
		case "key":
		case "creds":
			options = append(options, nats.UserCredentials(file))
		default:
			return "", nil, errFiles
		}
		if _, err := os.ReadFile(file); err != nil {
			return "", nil, fault.Inputf("the URL's %s must name a file that can be read: %w", name, err)
		}
	}
	list := strings.Split(servers, ",")
	for _, server := range list {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			// Among servers with passwords, this is more likely the rest of one.
			if len(list) > 1 && strings.Contains(server, "@") {
				return "", nil, errServers
			}
			server = "nats://" + server
		}
		if u, err := url.Parse(server); err != nil || strings.Contains(u.Path+u.Fragment, "@") {
			return "", nil, errServers
		}
	}
	return servers, options, nil
}
