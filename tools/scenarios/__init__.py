"""One scenario per feature. Together they call every API route."""
