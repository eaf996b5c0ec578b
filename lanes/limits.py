"""Limits on input, well above real use. Past one, lanes refuses quickly instead of filling the memory."""

MIB = 1 << 20

CASE_BYTES = MIB
YAML_BYTES = 8 * MIB
DOCUMENT_BYTES = 256 * MIB
"""A JSON file that is one object, and so is read whole."""
NESTING = 64
TURNS = 1000
SAMPLES = 100
CLAIMS = 40
"""Of one reply, for a judge. Where there are more sentences, it gets several at a time."""
UNASKED_CALLS = 1000
"""To a server that has no budget, for cases that no report has yet. More need the user's yes."""
NUMBER = 10**15
"""The size of a number that a scorer returns."""
PLACES = 9
"""Its decimal places that count."""
REPLY_CHARACTERS = MIB
MESSAGE_BYTES = 8 * MIB
"""All the replies of one conversation, as one line of the runtime protocol."""
PAGES = 50_000
"""The files in a folder of documents."""
PAGE_BYTES = 32 * MIB
FOLDER_BYTES = 4096 * MIB
