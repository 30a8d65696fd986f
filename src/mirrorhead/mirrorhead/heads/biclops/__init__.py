"""The Biclops head, driven through the serial protocol of its PMD motion processor."""
