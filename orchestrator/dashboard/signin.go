package dashboard

import (
	"net/http"
	"net/url"
	"strings"

	"assay/orchestrator/access"
)

// signInForm is where the browser goes after signing in, and whether it has just given a wrong token.
type signInForm struct {
	Next  string
	Wrong bool
}

// requireSignIn shows a stranger the sign-in page in place of any other, and lets a viewer change nothing.
func (s *server) requireSignIn(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch role := access.VisitorOf(r).Role; {
		case role == access.Stranger:
			form := signInForm{Next: "/"}
			if r.Method == http.MethodGet {
				form.Next = r.URL.RequestURI()
			}
			s.askToSignIn(w, r, form)
		case role < access.Needed(r.Method):
			s.render(w, r, http.StatusForbidden, &view{Template: "error", Title: "That cannot be done", Data: "Your token may only read."})
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func (s *server) askToSignIn(w http.ResponseWriter, r *http.Request, form signInForm) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	s.render(w, r, http.StatusUnauthorized, &view{Template: "signin", Title: "Sign in", Data: form})
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<16)
	next := r.PostFormValue("next")
	// A browser takes a second slash, or a backslash, for the start of another site's name.
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		next = "/"
	}
	if !access.SignIn(w, r, r.PostFormValue("token")) {
		s.askToSignIn(w, r, signInForm{next, true})
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	access.SignOut(w, r)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
