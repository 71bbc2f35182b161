package master

// servePage returns the URL of the status page, which it serves until the attempt ends.
func (m *master) servePage() (string, error) { return "", nil }
