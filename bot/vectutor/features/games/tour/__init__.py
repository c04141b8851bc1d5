"""The steps of /tour. Every answer is computed from the class's model or encoder."""
