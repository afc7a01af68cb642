"""Links within the page, as `assets/main.js` reads them."""

from urllib.parse import urlencode

from gaze.report.terminal import printable


def address(view: str, **parameters: object) -> str:
    return f"#{view}?" + urlencode({key: printable(str(each)) for key, each in parameters.items()})
