package main

import (
	"bytes"
	_ "embed" // for the page's template
	"strings"
	"text/template"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

//go:embed reference.md.tmpl
var referenceTemplate string

func referencePage(c *manifests.Catalogue) ([]byte, error) {
	page, err := template.New("reference").Funcs(template.FuncMap{
		"shape": func(s *manifests.Schema) *shape.Shape { return shape.Of(s.Source()) },
		"cell":  strings.NewReplacer("|", `\|`, "<", "&lt;").Replace,
	}).Parse(referenceTemplate)
	if err != nil {
		return nil, err
	}
	var rendered bytes.Buffer
	err = page.Execute(&rendered, c)
	return rendered.Bytes(), err
}
