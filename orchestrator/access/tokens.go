// Package access decides who may ask what of the API and the dashboard.
package access

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"assay/internal/fault"
)

// The variables that contain the tokens. Each may instead name a file, with _FILE added.
const (
	FullVariable = "ASSAY_TOKEN"
	ReadVariable = "ASSAY_READ_TOKEN"
)

const shortestToken = 16

// Role is what a request may do.
type Role int

// The roles, each with the rights of those before it.
const (
	Stranger Role = iota
	Viewer
	Operator
)

// Tokens are the secrets of the roles. With none, whoever reaches the server is an operator.
type Tokens struct{ Full, Read string }

// Any reports whether a token is needed.
func (t Tokens) Any() bool { return t != Tokens{} }

// withdrawn contains the variables that Withdraw took.
var withdrawn = map[string]string{}

// Withdraw takes the tokens out of the environment, so that no program which this one starts inherits them.
func Withdraw() {
	for _, name := range []string{FullVariable, FullVariable + "_FILE", ReadVariable, ReadVariable + "_FILE"} {
		withdrawn[name] = os.Getenv(name)
		_ = os.Unsetenv(name)
	}
}

// FromEnvironment returns the tokens that the variables give, or gave before [Withdraw].
func FromEnvironment() (t Tokens, err error) {
	t.Full, err = readToken(FullVariable)
	if err == nil {
		t.Read, err = readToken(ReadVariable)
	}
	if err == nil && t.Any() && t.Full == t.Read {
		err = fault.Inputf("%s equals %s, so viewers could run code; give each its own", ReadVariable, FullVariable)
	}
	return t, err
}

func readToken(name string) (string, error) {
	variable := func(name string) string { return cmp.Or(withdrawn[name], os.Getenv(name)) }
	token := variable(name)
	if file := variable(name + "_FILE"); file != "" && token == "" {
		data, err := os.ReadFile(file)
		token = strings.TrimPrefix(string(data), "\uFEFF")
		if err != nil || token == "" {
			// The name is left out of the message, since it may be the token, put in the wrong variable.
			return "", fault.Inputf("%s_FILE must name a file that contains the token: %w",
				name, cmp.Or(errors.Unwrap(err), errors.New("it is empty")))
		}
	}
	trimmed := strings.TrimSpace(token)
	if token != "" && (len(trimmed) < shortestToken || strings.ContainsFunc(trimmed, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", fault.Inputf("%s must be %d or more ASCII characters without a space; `openssl rand -hex 24` makes one", name, shortestToken)
	}
	return trimmed, nil
}

// role returns the role whose token, put through prove, is the proof given.
func (t Tokens) role(proof string, prove func(token string) string) Role {
	given := sha256.Sum256([]byte(proof)) // hashed, so that the time taken tells not even a length
	for role, token := range map[Role]string{Operator: t.Full, Viewer: t.Read} {
		if wanted := sha256.Sum256([]byte(prove(token))); token != "" && hmac.Equal(given[:], wanted[:]) {
			return role
		}
	}
	return Stranger
}

func (t Tokens) ofToken(token string) Role {
	return t.role(token, func(own string) string { return own })
}

// session is a cookie's value. It is signed with the token, so every orchestrator accepts it until the token changes.
func session(token string, until int64) string {
	stamp, mac := strconv.FormatInt(until, 10), hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("session " + stamp))
	return stamp + "." + hex.EncodeToString(mac.Sum(nil))
}

func (t Tokens) ofSession(value string) Role {
	stamp, _, _ := strings.Cut(value, ".")
	until, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || until < time.Now().Unix() {
		return Stranger
	}
	return t.role(value, func(own string) string { return session(own, until) })
}
