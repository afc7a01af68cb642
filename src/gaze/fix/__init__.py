"""Writes the assertions that the tests lack, and proves them.

measure → a language's writer proposes → what is not proved is dropped → a diff
"""
