package manifests

// fileCapabilities lists what the "files" of a valid manifest ask for.
func fileCapabilities([]string) []Capability { return nil }

func (v validator) files(*Manifest) {}
