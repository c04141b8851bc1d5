"""Storage of rounds, guesses and predictions."""
