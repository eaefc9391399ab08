package console

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
)

// object is an operation's answer. Pages read it by the catalogue's own names.
type object = map[string]any

// view is what a page's template can reach.
type view struct {
	console *Console
	request *http.Request
	// Section is the first part of the path, for the navigation.
	Section string
	// Failure is set only for the page "missing".
	Failure *abi.Error
}

// parentSections has the section of each page that is not in the navigation itself.
var parentSections = map[string]string{"checkpoints": "activity", "sessions": "jobs", "storage": "plugins", "transfers": "devices"}

// templates are parsed on first use, so that other commands do not pay for it.
var templates = sync.OnceValue(func() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(functions).ParseFS(files, "pages/layout.html", "pages/parts.html", "pages/changes.html"))
	entries, _ := files.ReadDir("pages")
	all := map[string]*template.Template{}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".page.html"); ok {
			all[name] = template.Must(template.Must(layout.Clone()).ParseFS(files, "pages/"+entry.Name()))
		}
	}
	return all
})

func (c *Console) page(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		section, _, _ := strings.Cut(r.URL.Path[1:], "/")
		v := &view{console: c, request: r, Section: cmp.Or(parentSections[section], section)}
		var page bytes.Buffer
		err := templates()[name].Execute(&page, v)
		v.Failure = advise(err)
		if err != nil {
			page.Reset()
			err = templates()["missing"].Execute(&page, v)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if name == "missing" || v.Failure != nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = page.WriteTo(w)
	}
}

// Param returns a part of the path, or of the query.
func (v *view) Param(name string) string {
	return cmp.Or(v.request.PathValue(name), v.request.FormValue(name))
}

// Ask reads through a host operation, given its input as names and values.
// Empty values are left out, and text is converted as a form's would be.
func (v *view) Ask(operation string, members ...any) (object, error) {
	return v.askWithin(v.request.Context(), operation, members...)
}

func (v *view) askWithin(ctx context.Context, operation string, members ...any) (object, error) {
	entry := v.console.registry.Catalogue.Operation(operation)
	if entry == nil || entry.Effect != "read" {
		return nil, fmt.Errorf("a page may only read, and not call %s", operation)
	}
	fields := url.Values{}
	for pair := range slices.Chunk(members, 2) {
		if pair[1] != nil {
			fields.Add(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
		}
	}
	result, err := v.console.invoke(ctx, operation, fields)
	if err != nil {
		return nil, err
	}
	var answer object
	decoder := json.NewDecoder(bytes.NewReader(result))
	decoder.UseNumber()
	return answer, decoder.Decode(&answer)
}

// Try is Ask for a part of a page that may fail alone, with {"failure": error}.
func (v *view) Try(operation string, members ...any) object {
	answer, err := v.Ask(operation, members...)
	if err != nil {
		return object{"failure": advise(err)}
	}
	return answer
}

// With returns this page's address with some of its query changed, given as names and
// values. An empty value is left out.
func (v *view) With(members ...any) string {
	query := v.request.URL.Query()
	for pair := range slices.Chunk(members, 2) {
		name, value := stringOf(pair[0]), stringOf(pair[1])
		query.Del(name)
		if value != "" {
			query.Set(name, value)
		}
	}
	return v.request.URL.Path + "?" + query.Encode()
}

// Today is the date, for a file's name.
func (v *view) Today() string { return v.console.registry.Clock.Now().Format(time.DateOnly) }

// Budget is a hook's, in milliseconds.
func (v *view) Budget() int { return int(v.console.registry.Limits.HookBudget.Milliseconds()) }

// Choices returns the values that a member of a catalogue's type may list.
func (v *view) Choices(typeName, member string) []any {
	for _, property := range shape.Of(v.console.registry.Catalogue.Types[typeName].JSON()).Properties {
		if property.Name == member {
			return cmp.Or(property.Items, property.Shape).Enum
		}
	}
	return nil
}

// Desk is the virtual board's screen.
func (v *view) Desk() screen { return v.console.desk.snapshot() }
