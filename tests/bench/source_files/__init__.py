"""Generators of large files, one for each source."""

SOURCES = (
    *("openwebui", "librechat", "chatgpt", "sharegpt", "messages"),
    *("journal", "mapping", "langfuse", "langsmith", "otel"),
)
