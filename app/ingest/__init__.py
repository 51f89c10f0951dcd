"""Reading files: bytes in, documents and located problems out."""
