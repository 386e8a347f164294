"""Cards, activity, statements, limits, reports and the audit."""
