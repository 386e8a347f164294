"""Code that both services use. It imports neither of them."""
