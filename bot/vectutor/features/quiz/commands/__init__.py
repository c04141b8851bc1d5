"""Commands that start, control, answer and review live quizzes."""
