"""The study of the paper: what to run, running it, and its tables, figures and verdicts."""
