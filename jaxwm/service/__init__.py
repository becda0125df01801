"""The HTTP API and the authors' page. What they do is decided in `ownership.desk`."""
