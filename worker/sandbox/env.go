package sandbox

import (
	"maps"
	"os"
	"regexp"
	"slices"
)

var shellVariable = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// KeepOddNames returns the words that set again the variables which a shell drops, such as a.b or a-b.
func KeepOddNames(env []string) []string {
	odd := slices.DeleteFunc(slices.Clone(env), shellVariable.MatchString)
	if len(odd) == 0 {
		return nil
	}
	return append([]string{"/usr/bin/env", "--"}, odd...)
}

// BaseEnv returns the variables that every sandbox sets.
func BaseEnv(home, temp string, network bool) map[string]string {
	env := map[string]string{"HOME": home, "TMPDIR": temp, "LANG": "C.UTF-8", "TZ": "UTC", "NO_COLOR": "1"}
	if network {
		maps.Copy(env, Proxies())
	}
	return env
}

// Proxies returns the worker's variables that say how to reach the network.
func Proxies() map[string]string {
	return inherit("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
}

func inherit(names ...string) map[string]string {
	env := map[string]string{}
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	return env
}

// Environment lists variables as NAME=value; later maps win.
func Environment(layers ...map[string]string) []string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	var list []string
	for name, value := range merged {
		list = append(list, name+"="+value)
	}
	return list
}
