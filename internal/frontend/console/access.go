package console

import (
	"cmp"
	"slices"
)

// Agent Access in plain words.

// ability is some of its actions, which go on and off together.
type ability struct {
	ID, Label, Help string
	Actions         []string
	// Allowed has those of them that are, which a terminal can choose one by one.
	Allowed []string
}

// Abilities returns them as they stand in access.
func (v *view) Abilities(access object) []ability {
	abilities := []ability{
		{ID: "see", Label: "See devices", Help: "Their names and storages. The others need this.", Actions: []string{"device.status"}},
		{ID: "browse", Label: "Browse", Help: "List and search the folders that you allow on a device.", Actions: []string{"files.list", "files.search", "favorites.list"}},
		{
			ID: "transfer", Label: "Send and fetch", Help: "Between those folders and the ones here that you allow for each.",
			Actions: []string{"transfer.plan", "transfer.commit", "transfer.enqueue", "operation.get", "operation.cancel"},
		},
	}
	allowed, _ := access["allowedActions"].([]any)
	for i, a := range abilities {
		abilities[i].Allowed = slices.DeleteFunc(slices.Clone(a.Actions), func(action string) bool { return !slices.Contains(allowed, any(action)) })
	}
	return abilities
}

// Storages returns what a root can be on: each role, and the connected storages that have none.
func (v *view) Storages() []any {
	labels := slices.DeleteFunc(slices.Clone(v.Choices("DeviceStorage", "role")), func(role any) bool { return role == "other" })
	for _, status := range v.Connected("") {
		for _, listed := range status["storages"].([]any) {
			if storage := listed.(object); storage["role"] == "other" && !slices.Contains(labels, storage["name"]) {
				labels = append(labels, storage["name"])
			}
		}
	}
	return labels
}

var roleWords = map[string]string{
	"sdCard": "SD card", "internal": "Internal storage", "installer": "Install to SD card", "nandInstaller": "Install to NAND",
	"nandUser": "NAND user", "nandSystem": "NAND system", "installedGames": "Installed games", "saves": "Saves", "album": "Album", "gamecard": "Game card",
}

// storageWords names a role for people, and leaves a storage's own name as it is.
func storageWords(label any) string { return cmp.Or(roleWords[stringOf(label)], exact(label)) }
