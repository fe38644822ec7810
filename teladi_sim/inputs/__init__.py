"""What users type and save: names, numbers, TOML files and variants. Knows no game."""
