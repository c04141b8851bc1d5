"""Tasks in which a student finds an example of a property of word vectors."""
