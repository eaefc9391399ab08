package install

// AtEachStep has do called wherever a crash must do no harm.
func AtEachStep(do func(step string)) { reached = do }
