package access

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

const sessionLife = 7 * 24 * time.Hour

// cookieName has the port, since a browser shares cookies among all the servers of a host.
func cookieName(r *http.Request) string {
	return strings.TrimSuffix("assay_session_"+(&url.URL{Host: r.Host}).Port(), "_")
}

// Guard keeps other sites from a server, and finds each request's role.
type Guard struct {
	Tokens Tokens
	// Hosts are the names, besides localhost, under which a browser may reach the server.
	Hosts []string
}

// Visitor is who made a request.
type Visitor struct {
	Role Role
	// SignedIn says that a cookie gave the role.
	SignedIn bool
	tokens   Tokens
}

type visitorKey struct{}

// VisitorOf returns who made a request. Outside a [Guard] that is a stranger.
func VisitorOf(r *http.Request) Visitor {
	v, _ := r.Context().Value(visitorKey{}).(Visitor)
	return v
}

// Needed returns the role that a method takes: only an operator changes anything.
func Needed(method string) Role {
	if method == http.MethodGet || method == http.MethodHead {
		return Viewer
	}
	return Operator
}

// Loopback reports whether a host, without a port, can only be this machine. It looks no name up:
// a name that resolves to loopback today is how DNS rebinding begins.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

// Handler refuses what another site makes a browser ask. It leaves to next what each role may do.
func (g Guard) Handler(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := Visitor{tokens: g.Tokens}
		token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch cookie, err := r.Cookie(cookieName(r)); {
		case !g.Tokens.Any():
			v.Role, bearer = Operator, false
		case bearer:
			v.Role = g.Tokens.ofToken(token)
		case err == nil:
			v.Role = g.Tokens.ofSession(cookie.Value)
			v.SignedIn = v.Role != Stranger
		}
		site := r.Header.Get("Sec-Fetch-Site")
		switch {
		// A page that took over a name has no token to show, so a client that shows one may use any name.
		case !bearer && !g.knows((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "Assay does not answer to this name without a bearer token. Set "+FullVariable+
				", use localhost, or start it with --allow-host NAME.", http.StatusMisdirectedRequest)
		case (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Mode") != "navigate":
			http.Error(w, "Another site may link to Assay, and no more.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, v)))
		}
	})
}

func (g Guard) knows(host string) bool {
	_, err := netip.ParseAddr(host) // an address cannot be rebound
	return Loopback(host) || (g.Tokens.Any() &&
		(err == nil || slices.ContainsFunc(g.Hosts, func(name string) bool { return strings.EqualFold(name, host) })))
}

// Require answers for next if the visitor's role is too low for the method.
func Require(next http.Handler, refuse func(w http.ResponseWriter, message string, status int)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch role := VisitorOf(r).Role; {
		case role == Stranger:
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, "the token is missing or wrong; set "+FullVariable+" as on the server, or "+ReadVariable+" to only read",
				http.StatusUnauthorized)
		case role < Needed(r.Method):
			refuse(w, "this token may only read; set "+FullVariable+" to the server's full token", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// SignIn gives the browser a cookie for a token's role, and reports whether the token has one.
func SignIn(w http.ResponseWriter, r *http.Request, token string) bool {
	token = strings.TrimSpace(token)
	if VisitorOf(r).tokens.ofToken(token) == Stranger {
		return false
	}
	setCookie(w, r, session(token, time.Now().Add(sessionLife).Unix()), int(sessionLife.Seconds()))
	return true
}

// SignOut makes the browser forget its cookie.
func SignOut(w http.ResponseWriter, r *http.Request) { setCookie(w, r, "", -1) }

// setCookie uses Lax, so that a link in a chat message opens its page. No GET changes anything.
func setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{Name: cookieName(r), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true,
		SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"})
}
