"""The HTTP server, and every override of gunicorn's and Flask's internals."""
