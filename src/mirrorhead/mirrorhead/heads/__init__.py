"""Head descriptions, motion safety and the serial back ends."""
