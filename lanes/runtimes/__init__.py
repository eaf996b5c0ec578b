"""The kinds of runtime, the worker that runs them, and what their replies depend on."""
