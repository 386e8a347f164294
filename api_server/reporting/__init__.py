"""Installation-wide figures that both the back office and monitoring read."""
