package secrets

import (
	"encoding/base64"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Which of the settings in a file are secrets.

var (
	variable = compiled(`^\$\(|\$\{\w|^\$\w+$`)
	filePath = compiled(`^(?:\.\.?|~)/|^<.*>$|^[\w./-]+\.(?:json|pem|key|txt|p8|p12|ya?ml)$`)
	// urlLogin is as lenient as the drivers of databases are.
	urlLogin = compiled(`^[\w+:.-]+://([^:/\s]*):([^/\s]+)@[^@/\s]*/?([^?\s]*)\S*$`)
	// urlKey is a part of a path, or a query's key, that is long enough to be one.
	urlKey = compiled(`(?:/|[?&](?:key|sig|code)=)([\w%-]{20,})`)
)

// ValuesOf returns the secrets in some text of a file, if that is one whose values a [Vault] would read.
func (p Places) ValuesOf(file, content string) []Value {
	name := path.Base(file)
	if isVariablesFile(name) && !exampleFile().MatchString(name) || slices.Contains(p.credentialFiles(), file) {
		return valuesIn(file, settingsIn(file, content))
	}
	return nil
}

// valuesIn returns the secrets among a file's settings.
func valuesIn(file string, settings []setting) (values []Value) {
	// A local database's password is often its name too, or the project's, and that is all over the code.
	public := map[string]bool{path.Base(path.Dir(file)): true}
	for _, s := range settings {
		public[s.value] = public[s.value] || claimOf(s.name) == noClaim && isWordy(s.value) && !s.isSecret()
		if login := urlLogin().FindStringSubmatch(s.value); login != nil {
			public[login[3]] = true
			public[login[1]] = public[login[1]] || isWordy(login[1])
		}
	}
	for _, s := range settings {
		for _, text := range s.secrets() {
			if !public[text] && len(text) <= longestKey && isDistinctive(text, s.name) {
				values = append(values, Value{Text: text, Name: s.name, Source: file})
			}
		}
	}
	return values
}

// secrets returns the value, or the parts of it, that must not be seen.
func (s setting) secrets() (texts []string) {
	if s.isSecret() {
		return append(s.partsOfSecret(), s.value)
	}
	for _, f := range Find(s.value, nil) {
		texts = append(texts, s.value[f.Start:f.End])
	}
	texts = append(texts, s.partsOfURL()...)
	for i, text := range texts {
		if plain, err := url.PathUnescape(text); err == nil {
			texts[i] = plain
		}
	}
	return texts
}

// partsOfSecret returns those that a program may print by themselves.
func (s setting) partsOfSecret() (parts []string) {
	// Docker and npm keep NAME:PASSWORD in Base64.
	login, err := base64.StdEncoding.DecodeString(s.value)
	if _, password, found := strings.Cut(string(login), ":"); err == nil && found && strings.HasSuffix(s.name, "auth") {
		parts = append(parts, password)
	}
	// Laravel's key has this prefix, and Strapi has a list of them.
	for key := range strings.SplitSeq(strings.TrimPrefix(s.value, "base64:"), ",") {
		if isRandom(key) && tokenBytes.hasAll(key) {
			parts = append(parts, key)
		}
	}
	return parts
}

func (s setting) partsOfURL() (parts []string) {
	if login := urlLogin().FindStringSubmatch(s.value); login != nil && !variable().MatchString(login[2]) {
		parts = append(parts, login[2])
	}
	words := lowerWords(s.name)
	if !strings.Contains(s.value, "://") || isPublic(words) {
		return parts
	}
	// Most paths have only ids, but whoever has one of these may use it.
	pathIsKey := hasAny(words, []string{"webhook", "hook", "rpc"})
	for _, key := range urlKey().FindAllStringSubmatch(s.value, -1) {
		if isRandom(key[1]) && (pathIsKey || key[0][0] != '/') {
			parts = append(parts, key[1])
		}
	}
	return parts
}

func isPublic(words []string) bool { return hasAny(words, []string{"public", "publishable"}) }

// isSecret is quicker to say yes than it could be of code, since such a file has none.
func (s setting) isSecret() bool {
	words := lowerWords(s.name)
	if len(words) == 0 || isPublic(words) || s.pointsElsewhere() {
		return false
	}
	switch c, last := claimOf(s.name), words[len(words)-1]; {
	case c >= isKey, last == "mnemonic", len(words) == 1 && (last == "token" || last == "pass"), len(words) > 1 && last == "pw":
		return true
	case c == maybeKey && last == "key" && hasDigit(s.value):
		return true
	case c == maybeKey && !slices.Contains(words, "key"):
		return isRandom(s.value) && tokenBytes.hasAll(s.value) || isScrambled(s.value)
	default:
		return isRandom(s.value) && hasAny(words, []string{"key", "keys", "salt", "pepper", "pat"}) && !hasAny(words, facts)
	}
}

// pointsElsewhere holds for a variable, a URL and a file's path.
func (s setting) pointsElsewhere() bool {
	return s.value == "" || s.mayExpand && variable().MatchString(s.value) || strings.Contains(s.value, "://") ||
		filePath().MatchString(s.value) || s.value[0] == '/' && isReference(s.value)
}

// dummyWords make up the values that only fill a place, such as test-secret.
var dummyWords = strings.Fields("a my the some test dev local dummy fake mock sample super jwt key api not set none null real is no change me")

// isDistinctive reports whether a value can be masked everywhere without harm to ordinary text.
func isDistinctive(value, name string) bool {
	const shortestWord, shortestNumber = 8, 8
	switch {
	case isPlaceholder(value):
		return false
	case numberBytes.hasAll(value):
		return len(value) >= shortestNumber && !strings.Contains("01234567890", value) && strings.Count(value, "0") < len(value)/2
	case hasDigit(value):
		return true
	}
	// Code has such words as names, as it has jwt_secret and refreshToken.
	common := slices.Concat(stock, dummyWords, lowerWords(name))
	isCommon := nameBytes.hasAll(value) && !slices.ContainsFunc(lowerWords(value), func(word string) bool { return !slices.Contains(common, word) })
	return len(value) >= shortestWord && !isCommon
}
