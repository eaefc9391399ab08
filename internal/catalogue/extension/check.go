package extension

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// Body is the name of the text that an embedder's hook carries, if it has one.
const Body = "text"

// These become identifiers in each language. An event's length is what a board may report.
var (
	hookName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^on[A-Z][A-Za-z0-9]{0,47}$`) })
	eventName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[a-z][a-z0-9_]{0,15}(\.[a-z][a-z0-9_]{0,15}){1,2}$`)
	})
)

func (e Entries) check() error {
	for _, event := range e.Events {
		if !eventName().MatchString(event.Name) {
			return fmt.Errorf(`event %.80q needs a name such as "door.opened": two or three short words in lower case`, event.Name)
		}
	}
	for _, hook := range e.Hooks {
		if !hookName().MatchString(hook.Name) {
			return fmt.Errorf(`hook %.80q needs a name such as "onHeadline": letters and digits`, hook.Name)
		}
		if err := checkHook(hook); err != nil {
			return fmt.Errorf("hook %s: %w", hook.Name, err)
		}
	}
	for _, op := range e.Operations {
		if !manifests.ValidID(op.Name) {
			return fmt.Errorf(`operation %.80q needs a name such as "lights.set"`, op.Name)
		}
		if err := checkOperation(op); err != nil {
			return fmt.Errorf("operation %s: %w", op.Name, err)
		}
	}
	return nil
}

func checkHook(hook manifests.Hook) error {
	if err := cmp.Or(checkRisk(hook.Risk), checkSchema(hook.Input)); err != nil {
		return err
	}
	if hook.Reply != nil {
		if err := checkSchema(hook.Reply); err != nil {
			return err
		}
	}
	isNotice := hook.Combine == "" && hook.Body == ""
	hasText := (hook.Combine == manifests.Rewrite || hook.Combine == manifests.Verdict) && hook.Body == Body
	if hook.Implicit || !isNotice && !hasText {
		return errors.New("it is no notice, rewrite or verdict")
	}
	input := shape.Of(hook.Input.Source())
	if input.Type != "object" {
		return errors.New(`its input's schema must have "type": "object"`)
	}
	for _, member := range input.Properties {
		if err := CheckMember(&hook, member.Name); err != nil {
			return err
		}
	}
	return nil
}

// CheckMember refuses a key of a hook's input that guests would take for something else.
func CheckMember(hook *manifests.Hook, key string) error {
	if key == "bridge" || key == "config" || strings.EqualFold(key, "callId") || hook.Body != "" && key == hook.Body {
		return fmt.Errorf("its input may not have the member %q, which plugins get from the host; rename that", key)
	}
	return nil
}

func checkOperation(op *manifests.HostOperation) error {
	// Each of these would have the generated code, or the host, treat it as one of patchbay's.
	if op.Kind != manifests.Once || op.Always || op.Handle != "" || op.Body != "" || op.Any != nil {
		return errors.New("it is not as an embedder declares one")
	}
	return cmp.Or(checkRisk(op.Risk), checkSchema(op.Input), checkSchema(op.Output))
}

func checkRisk(risk manifests.Risk) error {
	if !slices.Contains([]manifests.Risk{manifests.Low, manifests.Medium, manifests.High}, risk) {
		return fmt.Errorf("its Risk is %.80q; choose low, medium or high", risk)
	}
	return nil
}

func checkSchema(schema *manifests.Schema) error {
	if schema == nil {
		return errors.New("a schema is missing")
	}
	if err := schema.Compile(); err != nil {
		return fmt.Errorf("invalid JSON Schema: %w", err)
	}
	return nil
}

// check finds what shows only in the whole. The parser has found an operation that is there twice.
func (c *Catalogue) check() error {
	if events, limit := len(c.Own.Events), c.Bounds().OwnEvents; events > limit {
		return fmt.Errorf("there are %d events of your own, and the limit is %d; tell some apart by their fields", events, limit)
	}
	for i, hook := range c.Hooks {
		if c.Hook(hook.Name) != &c.Hooks[i] {
			return fmt.Errorf("hook %q is defined twice", hook.Name)
		}
	}
	for i, event := range c.Events {
		if c.Event(event.Name) != &c.Events[i] {
			return fmt.Errorf("event %q is defined twice", event.Name)
		}
	}
	return nil
}
