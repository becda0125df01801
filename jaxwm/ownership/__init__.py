"""Keys, the registry, marking, verdicts and reports."""
