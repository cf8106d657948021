package dashboard

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"go.uber.org/zap"

	"assay/orchestrator/access"
)

func TestSigningInGivesATokensRole(t *testing.T) {
	s, tokens := newSite(t), access.Tokens{Full: "full-token-of-the-test", Read: "read-token-of-the-test"}
	handler := access.Guard{Tokens: tokens}.Handler(New(Config{Ledger: s.Ledger, Log: zap.NewNop()}))
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s.url = server.URL
	run := "/runs/" + s.create(seed{name: "private", suite: "localize", tasks: 1})
	signIn := func(token, next string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequest(http.MethodPost, strings.Replace(s.url, "http", "https", 1)+"/signin",
			strings.NewReader(url.Values{"token": {token}, "next": {next}}.Encode())), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		handler.ServeHTTP(answer, request)
		return answer
	}

	if page, _ := s.ask(http.StatusUnauthorized, http.MethodGet, run); !strings.Contains(page, `name="next" value="`+run) ||
		strings.Contains(page, "private") {
		t.Errorf("a stranger sees:\n%s", page)
	}
	s.ask(http.StatusOK, http.MethodGet, "/static/dashboard.css")
	s.ask(http.StatusUnauthorized, http.MethodPost, run+"/cancel")
	if answer := signIn("wrong", run); answer.Code != http.StatusUnauthorized || answer.Header().Get("Set-Cookie") != "" {
		t.Errorf("a wrong token: %d", answer.Code)
	}
	for next, want := range map[string]string{run: run, "//other.test": "/", `/\other.test`: "/", "/\t/other.test": "/",
		"https://other.test": "/"} {
		if got := signIn(tokens.Read, next).Header().Get("Location"); got != want {
			t.Errorf("next %q leads to %q", next, got)
		}
	}
	for _, token := range []string{tokens.Read, tokens.Full} {
		cookie, err := http.ParseSetCookie(signIn(token, run).Header().Get("Set-Cookie"))
		if err != nil || !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, token) {
			t.Fatalf("the cookie is %v (%v)", cookie, err)
		}
		sent := cookie.Name + "=" + cookie.Value
		page, _ := s.ask(http.StatusOK, http.MethodGet, run+"/progress", "Cookie", sent)
		if strings.Contains(page, "Cancel run") != (token == tokens.Full) || !strings.Contains(page, "Sign out") {
			t.Errorf("%s sees:\n%s", token, page)
		}
		s.ask(map[string]int{tokens.Read: http.StatusForbidden, tokens.Full: http.StatusOK}[token], http.MethodPost, run+"/cancel",
			"Cookie", sent)
	}
}
