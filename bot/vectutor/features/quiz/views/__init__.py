"""Rendering of quizzes for the channel, for staff and for one student."""
