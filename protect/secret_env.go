package protect

import (
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	minEnvSecret = 8
	// A shorter value of only letters, or only digits, also occurs in honest
	// text: PGPASSWORD=postgres must not block every change that says postgres.
	minPlainSecret = 12
)

func envNeedles(environ []string) []needle {
	var needles []needle
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		for _, secret := range secretsOf(name, value) {
			secret = secret[:min(len(secret), maxSecret)]
			quoted := strconv.Quote(secret) // as it appears in a JSON transcript
			for _, form := range slices.Compact([]string{secret, quoted[1 : len(quoted)-1]}) {
				whole := func([]byte) (int, bool) { return len(form), false }
				needles = append(needles, needle{kind: "value of $" + name, prefix: form, measure: whole})
			}
		}
	}
	return needles
}

// secretsOf splits a value into lines, since output is masked a line at a time.
func secretsOf(name, value string) []string {
	var candidates []string
	if password, ok := urlPassword(value); ok {
		decoded, _ := url.PathUnescape(password) // empty, and so harmless, if it never was encoded
		candidates = slices.Compact([]string{password, decoded, url.QueryEscape(decoded)})
	} else if isSecretName(name) && !isPublicURL(value) {
		multiline := strings.Contains(strings.TrimSpace(value), "\n")
		for line := range strings.Lines(value) {
			// The frame of a key or a JSON document is common text.
			if !multiline || !strings.Contains(strings.TrimSpace(line), " ") {
				candidates = append(candidates, strings.TrimSpace(line))
			}
		}
	}
	return slices.DeleteFunc(candidates, isHarmlessValue)
}

// urlPassword returns the password as it is written. People leave characters in
// it unescaped, which many clients accept and url.Parse does not.
func urlPassword(value string) (string, bool) {
	_, rest, _ := strings.Cut(value, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[:end], "@") {
		rest = rest[:end] // a later @ belongs to the path or the query
	}
	at := strings.LastIndexByte(rest, '@')
	login, password, found := strings.Cut(rest[:max(at, 0)], ":")
	port, _, _ := strings.Cut(password, "/")
	isPort := port != password && strings.Trim(port, "0123456789") == "" // as in host:4873/@scope
	return password, found && !isPort && !strings.ContainsAny(login, "/[")
}

// isPublicURL tells a service's address from a webhook's, which holds a long random part.
func isPublicURL(value string) bool {
	const longestName = 16
	address, err := url.Parse(value)
	return err == nil && address.Host != "" && address.User == nil && address.RawQuery+address.Fragment == "" &&
		!slices.ContainsFunc(strings.Split(address.Path, "/"), func(part string) bool { return len(part) > longestName })
}

func isSecretName(name string) bool {
	name = "_" + strings.ToUpper(name) + "_"
	hasAny := func(has func(string, string) bool, parts string) bool {
		return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return has(name, part) })
	}
	return hasAny(strings.Contains, "TOKEN_ SECRET PASSWORD PASSWD PASSPHRASE CREDENTIAL APIKEY ACCESSKEY PRIVATEKEY "+
		"_KEY_ _PASS_ _PWD_ _AUTH_ _PAT_ _COOKIE_ _WEBHOOK_") &&
		!hasAny(strings.Contains, "_PUBLIC_ _PUBLISHABLE_ _GIT_CONFIG_KEY_ _PROJECT_KEY_ _CACHE_KEY_") &&
		!hasAny(strings.HasSuffix, "_FILE_ _PATH_ _DIR_ _SOCK_ _ID_ _NAME_ _USER_ _USERNAME_ _TYPE_ _MODE_ _METHOD_ _PROVIDER_ "+
			"_HEADER_ _HOST_ _DOMAIN_ _ENDPOINT_ _REGION_ _STORE_ _BACKEND_ _HELPER_ _AUTH_URL_ _TOKEN_URL_")
}

func isHarmlessValue(value string) bool {
	plain := strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz-_") == "" || strings.Trim(value, "0123456789.") == ""
	return len(value) < minEnvSecret || plain && len(value) < minPlainSecret || isPlaceholder(value) || isPath(value)
}

// isPath takes care over a leading slash, with which one base64 key in 64 starts.
func isPath(value string) bool {
	first, rest, found := strings.Cut(value, "/")
	if !found || first != "" {
		return found && (first == "." || first == ".." || first == "~")
	}
	top, _, _ := strings.Cut(rest, "/")
	_, err := os.Lstat("/" + top)
	return err == nil || value == strings.ToLower(value)
}
