package access

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var tokens = Tokens{Full: "full-token-of-the-test", Read: "read-token-of-the-test"}

func TestGuard(t *testing.T) {
	open, closed := Guard{}, Guard{Tokens: tokens, Hosts: []string{"assay.test"}}
	cookie := func(token string, life time.Duration) string {
		return "Cookie: assay_session=" + session(token, time.Now().Add(life).Unix())
	}
	full := "Authorization: Bearer " + tokens.Full
	for name, c := range map[string]struct {
		guard            Guard
		request, headers string
		want             int
	}{
		"loopback":                 {open, "POST [::1]:7420", "", 200},
		"rebound":                  {open, "GET other.test", "", 421},
		"rebound, with any token":  {open, "GET other.test", full, 421},
		"cross-site post":          {open, "POST localhost", "Origin: http://other.test", 403},
		"post from another port":   {open, "POST localhost", "Sec-Fetch-Site: same-site\nSec-Fetch-Mode: navigate", 403},
		"cross-site fetch":         {open, "GET localhost", "Sec-Fetch-Site: cross-site\nSec-Fetch-Mode: no-cors", 403},
		"link":                     {open, "GET localhost", "Sec-Fetch-Site: cross-site\nSec-Fetch-Mode: navigate", 200},
		"no token on loopback":     {closed, "GET localhost", "", 401},
		"token under any name":     {closed, "POST orchestrator", full, 200},
		"viewer reads":             {closed, "GET localhost", "Authorization: Bearer " + tokens.Read, 200},
		"viewer writes":            {closed, "DELETE localhost", "Authorization: Bearer " + tokens.Read, 403},
		"unset role":               {Guard{Tokens: Tokens{Read: tokens.Read}}, "POST localhost", cookie("", time.Hour), 401},
		"cookie":                   {closed, "POST ASSAY.test", cookie(tokens.Full, time.Hour), 200},
		"cookie, another port":     {closed, "POST assay.test:7421", cookie(tokens.Full, time.Hour), 401},
		"cookie, another name":     {closed, "GET other.test", cookie(tokens.Full, time.Hour), 421},
		"cookie, cross-site":       {closed, "POST assay.test", cookie(tokens.Full, time.Hour) + "\nSec-Fetch-Site: cross-site", 403},
		"viewer's cookie":          {closed, "POST localhost", cookie(tokens.Read, time.Hour), 403},
		"old cookie":               {closed, "GET localhost", cookie(tokens.Full, -time.Hour), 401},
		"cookie of an older token": {closed, "GET localhost", cookie("an-older-token-of-the-test", time.Hour), 401},
	} {
		method, host, _ := strings.Cut(c.request, " ")
		request, answer := httptest.NewRequest(method, "http://"+host+"/", nil), httptest.NewRecorder()
		for line := range strings.Lines(c.headers) {
			key, value, _ := strings.Cut(line, ": ")
			request.Header.Set(key, strings.TrimSpace(value))
		}
		c.guard.Handler(Require(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), http.Error)).ServeHTTP(answer, request)
		if answer.Code != c.want {
			t.Errorf("%s: %d, want %d", name, answer.Code, c.want)
		}
	}
}

func TestTokensFromTheEnvironment(t *testing.T) {
	for _, name := range []string{FullVariable, ReadVariable, ReadVariable + "_FILE"} {
		t.Setenv(name, "")
	}
	file := filepath.Join(t.TempDir(), "token")
	t.Setenv(FullVariable+"_FILE", file)
	for text, want := range map[string]string{"\uFEFF" + tokens.Full + "\r\n": tokens.Full, "": "", "\n": "", "short": "",
		"two words of a secret": ""} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := FromEnvironment(); got.Full != want || (err == nil) != (want != "") {
			t.Errorf("a file of %q gave %q (%v)", text, got.Full, err)
		}
	}
	t.Setenv(FullVariable+"_FILE", tokens.Full)
	if _, err := FromEnvironment(); err == nil || strings.Contains(err.Error(), tokens.Full) {
		t.Errorf("a token in place of a file's name: %v", err)
	}
	t.Setenv(FullVariable, tokens.Full)
	t.Setenv(ReadVariable, tokens.Full)
	Withdraw()
	t.Cleanup(func() { clear(withdrawn) })
	if got, err := FromEnvironment(); err == nil || got.Full != tokens.Full || os.Getenv(FullVariable) != "" {
		t.Errorf("equal tokens, withdrawn: %v", err)
	}
}
