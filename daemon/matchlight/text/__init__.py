"""Text processing: tokenization, token encoding, values, sentences, casing, edit distance and language data."""
