"""Sealed holdouts, and those outside the project: they are scored, and their text reaches no file and no screen.

The only way to such cases is `vault.opened`, and inside it every way out is shut, whatever code runs there:

- scratch space stays in memory, and writing a file raises, so nothing reaches cache/ or results/;
- the one exception is an edition of the documents, which a runtime must read, and which is deleted afterwards;
- requests stay on this machine, in processes that hear nothing else;
- notes, warnings and the messages of errors are withheld, as is all that a user's scorer prints.

What may leave is listed in `vault.totals_only`. So a new feature need not know of holdouts to keep them secret.
"""
