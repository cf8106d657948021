package dashboard

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Loopback reports whether a host, without a port, can only be this machine. It looks no name up:
// a name that resolves to loopback today is how DNS rebinding begins.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

// Guard keeps other sites from a server on loopback. They can neither read it under a name of their
// own, nor make the browser post to it.
func Guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !Loopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "Assay answers only to localhost or a loopback address.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}
