"""Monthly card statements, streamed as JSON, CSV or PDF."""
