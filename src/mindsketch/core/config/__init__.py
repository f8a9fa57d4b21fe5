"""The keys of config.yaml, one module per section."""
