"""`lanes diff`: finds two sets of reports, pairs their cases, measures the change and prints it."""
