"""Finds the smallest changes with which failing directives match. It only proposes: FileCheck has the last word."""
