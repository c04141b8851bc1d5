"""Storage of quizzes, their questions and their answers."""
