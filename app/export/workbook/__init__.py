"""Adds the results to a person's own XLSX workbook.

A library that loads and saves a workbook drops whatever it does not know. So the package is copied part by
part, and the few parts that change are edited as text.
"""
