"""`lanes diff`: finds two sets of reports, pairs their cases, judges the change and prints it."""
