"""`make soak`: random load and fault injection, checked against an independent model."""
