package console

import (
	"net/http"
	"strings"
)

// saveSettings is plugins.set for a form that never has a secret's value. So an
// empty "secret.KEY" leaves the secret as it is, unless "clear" names its key.
func (c *Console) saveSettings(r *http.Request) (string, error) {
	form := r.PostForm
	for _, key := range form["clear"] {
		form.Set("settings."+key, "")
	}
	for name := range r.Form {
		if key, isSecret := strings.CutPrefix(name, "secret."); isSecret && strings.TrimSpace(form.Get(name)) != "" {
			form.Set("settings."+key, form.Get(name))
		}
	}
	// A form of untouched secrets sets nothing.
	for name := range form {
		if strings.HasPrefix(name, "settings.") {
			_, err := c.invoke(c.ctx, "plugins.set", form)
			c.changed()
			return "", err
		}
	}
	return "", nil
}
