"""A mock of the operator's bank. Its simulator also acts as the payers and the operator."""
