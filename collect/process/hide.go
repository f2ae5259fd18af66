package process

// Hide replaces each spelling of the secrets, which are the map's keys, by the text that it gives.
func Hide(text string, secrets map[string]string) string {
	hidden := redactor{}
	for secret, shown := range secrets {
		hidden.add(secret, shown)
	}
	return hidden.redact(text)
}
