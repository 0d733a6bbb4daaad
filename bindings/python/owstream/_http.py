"""How a world's URLs are fetched."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ._errors import ArgumentError
from ._values import FilePath, c_path, c_strings, new_struct, positive


@dataclass(frozen=True, kw_only=True)
class Http:
    """For `World(url, http=...)`. A setting that is None takes the library's default. docs/cdn.md describes each."""

    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # They may be credentials.
    cache: FilePath | None = None
    cache_bytes: int | None = None
    ca_file: FilePath | None = None
    timeout_s: float | None = None


def c_http(http: Http, pace: Any) -> tuple[Any, list[Any]]:
    """Returns an `ows_http_desc`, and what it points to."""
    if not isinstance(http.headers, Mapping):
        raise ArgumentError('headers must be a mapping, such as {"Authorization": "Bearer ..."}.')
    lines = [f"{name}: {value}" for name, value in http.headers.items()]
    if any("\0" in line for line in lines):
        raise ArgumentError("An HTTP header holds a null character.")
    headers, texts = c_strings("headers", lines)
    cache, ca_file = (None if path is None else c_path(path) for path in (http.cache, http.ca_file))
    desc = new_struct(
        "ows_http_desc",
        headers=headers,
        header_count=len(lines),
        cache=cache,
        cache_bytes=positive("cache_bytes", http.cache_bytes),
        ca_file=ca_file,
        timeout_s=positive("timeout_s", http.timeout_s),
        pace=pace,
    )
    return desc, [headers, texts, cache, ca_file]
