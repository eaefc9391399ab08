package console

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay/registry"
)

// place is the folder that the file browser shows.
type place struct {
	Device, Path string
	Storage      object
}

// Place resolves the query: a device, a storage's id and a path, or a favourite.
func (v *view) Place() (place, error) {
	p, storage := place{Path: cmp.Or(v.Param("path"), "/")}, v.Param("storage")
	if id := v.Param("favourite"); id != "" {
		favourite, err := v.find("favorites.list", "favorites", "favourite", id, "favoriteId")
		if err != nil {
			return p, err
		}
		p.Path, storage = fmt.Sprint(favourite["path"]), fmt.Sprint(favourite["storage"])
	}
	status, err := v.Ask("device.status", "deviceId", v.Param("device"))
	if err != nil {
		return p, err
	}
	p.Device, _ = status["device"].(object)["deviceId"].(string)
	p.Storage, err = pick(status["storages"], "connected storage", storage, "storageId", "role", "name")
	return p, err
}

// Plugin returns the plugin that the path names.
func (v *view) Plugin() (object, error) {
	return v.find("plugins.list", "plugins", "plugin", v.Param("id"), "id")
}

func (v *view) find(operation, member, what, wanted, key string) (object, error) {
	answer, err := v.Ask(operation)
	if err != nil {
		return nil, err
	}
	return pick(answer[member], what, wanted, key)
}

// pick returns the entry of a list that has wanted under one of keys.
func pick(list any, what, wanted string, keys ...string) (object, error) {
	entries, _ := list.([]any)
	for _, entry := range entries {
		for _, key := range keys {
			if strings.EqualFold(fmt.Sprint(entry.(object)[key]), wanted) {
				return entry.(object), nil
			}
		}
	}
	return nil, registry.NotFound(what, wanted)
}
