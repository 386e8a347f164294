"""Renders statements with fpdf2.

fpdf2 is CPU-bound and keeps a whole document in memory, so each chunk of rows is rendered in a
subprocess, and the chunks' pages are concatenated into one streamed file.
"""
