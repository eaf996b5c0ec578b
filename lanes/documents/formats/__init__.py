"""Reads each format as blocks of plain text that know their place in the file, so that an edit changes nothing else."""
