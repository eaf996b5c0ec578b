"""What every reader of a reply stands on: plain text, words, sentences, values and the common vocabulary."""
