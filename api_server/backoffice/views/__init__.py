"""The pages, by feature. `api_server.backoffice.registry` lists them."""
