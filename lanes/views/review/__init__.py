"""What a reviewer reads: in the terminal, in a sheet and on the page. No verdict of a grader comes before theirs."""
