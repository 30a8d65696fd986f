"""Benchmarks. Each folder is one `./run bench NAME`, and each module with `measure` a part."""
