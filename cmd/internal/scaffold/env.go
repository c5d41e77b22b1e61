package scaffold

// EnvFiles picks the .env files from a list of paths.
func EnvFiles(paths []string) []string { return envFiles(paths) }
