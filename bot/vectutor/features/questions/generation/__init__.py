"""Generation of questions from a word-vector model."""
