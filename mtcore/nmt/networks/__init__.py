"""The architectures, and starting one from another's weights."""
