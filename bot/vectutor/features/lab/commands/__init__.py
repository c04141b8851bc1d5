"""The commands of the /lab group."""
