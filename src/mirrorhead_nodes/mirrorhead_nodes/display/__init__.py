"""The parts of the window: what it hears, what it draws and what its keys do."""
