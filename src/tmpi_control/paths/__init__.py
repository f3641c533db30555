"""Paths: their files, the progress along them, and the speeds that they allow."""
