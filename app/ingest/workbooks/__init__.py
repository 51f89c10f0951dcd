"""XLSX, XLS and ODS files, which may be tables or documents."""
