"""Writing files: rows in, spreadsheets and archives out."""
