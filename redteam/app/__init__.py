"""One version of the application, in a process of its own."""
