"""The terminal viewer. Only `app` and `row_list` import Textual."""
