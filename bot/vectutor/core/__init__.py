"""The command framework: declaration, options, request, reply and runner."""
