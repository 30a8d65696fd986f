"""One verb a module, each with a click `command`."""
