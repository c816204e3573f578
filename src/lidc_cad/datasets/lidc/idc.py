"""Single slices from the public bucket of the NCI Imaging Data Commons.

IDC names files by ids of its own, and publishes no small table from those to DICOM's UIDs. So a
series is listed, and the first bytes of its files are read until the wanted slices have turned up.
"""

import hashlib
import io
import json
import re
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode

import duckdb
import idc_index_data
from lxml import etree

from lidc_cad.core.records import Slice
from lidc_cad.datasets.lidc.images import find_slice
from lidc_cad.errors import InputError
from lidc_cad.io import dicom_header
from lidc_cad.io.atomic import write_bytes
from lidc_cad.io.http import fetch

# LIDC's headers reach the slice position within the first; the second is for any that do not.
PROBE_BYTES = (2048, 65536)


class Series(NamedTuple):
    uid: str
    bucket: str
    prefix: str
    files: int
    megabytes: float


class Stored(NamedTuple):
    """One file in the bucket."""

    name: str
    size: int
    etag: str

    def is_in(self, content: bytes) -> bool:
        # S3's ETag is the MD5 of a file that was uploaded in one part.
        digest = hashlib.md5(content, usedforsecurity=False).hexdigest()
        return len(content) == self.size and ("-" in self.etag or digest == self.etag)


def lidc_series() -> dict[str, Series]:
    """Return LIDC's CT series by UID, from IDC's own index."""
    rows = _index("aws_bucket, crdc_series_uuid, instanceCount, series_size_MB")
    return {row[0]: Series(*row) for row in rows}


def lidc_manufacturers() -> dict[str, str]:
    """Return the Manufacturer in each series' DICOM, by its UID."""
    return dict(_index("Manufacturer"))


def _index(columns: str) -> list[tuple]:
    return duckdb.execute(
        f"SELECT SeriesInstanceUID, {columns} "
        "FROM read_parquet(?) WHERE collection_id = 'lidc_idri' AND Modality = 'CT'",
        [str(idc_index_data.IDC_INDEX_PARQUET_FILEPATH)],
    ).fetchall()


class SeriesCache:
    """One series' folder: the slices downloaded so far, and what is known of the others."""

    def __init__(self, series: Series, cache: Path, endpoint: str) -> None:
        self.series, self.folder = series, cache / series.uid
        self._bucket_url = f"{endpoint.rstrip('/')}/{series.bucket}"
        self._notes = self.folder / f".{series.prefix}.json"
        self._listing: dict[str, Stored] = {}
        self._headers: dict[str, tuple[str, float] | None] = {}  # None: not a CT slice
        self._sound: set[Path] = set()
        with suppress(OSError, ValueError, TypeError):  # the notes can always be made again
            listing, self._headers = json.loads(self._notes.read_bytes())
            self._listing = {row[0]: Stored(*row) for row in listing}

    def slices(self) -> list[Slice]:
        """Return the slices whose headers have been seen, downloaded or not."""
        known = ((name, header) for name, header in self._headers.items() if header)
        return [Slice(str(self.folder / name), "", self.series.uid, *head) for name, head in known]

    def has(self, entry: Slice) -> bool:
        path = Path(entry.path)
        if (
            path not in self._sound
            and path.is_file()
            and self._listing[path.name].is_in(path.read_bytes())
        ):
            self._sound.add(path)
        return path in self._sound

    def missing(self, wanted: Collection[tuple[str, float]]) -> int:
        """Count, without the network, the wanted slices that may still have to be downloaded."""
        located = self._locate(wanted)
        unlocated = 0 if self._has_searched(wanted) else len({z for _, z in wanted}) - len(located)
        return sum(not self.has(entry) for entry in located) + max(unlocated, 0)

    def download(self, wanted: Collection[tuple[str, float]], stop: threading.Event) -> None:
        """Fetch the slices with these UIDs and positions, unless `stop` is set first."""
        if stop.is_set() or (self._has_searched(wanted) and not self.missing(wanted)):
            return
        self._list_again()
        try:
            for name in sorted(self._listing.keys() - self._headers.keys()):
                if stop.is_set() or self._has_searched(wanted):
                    break
                self._headers[name] = self._probe(self._listing[name])
        finally:
            notes = json.dumps([list(self._listing.values()), self._headers])
            write_bytes(notes.encode(), self._notes)
        for entry in self._locate(wanted):
            if not stop.is_set() and not self.has(entry):
                self._download(entry)

    def _has_searched(self, wanted: Collection[tuple[str, float]]) -> bool:
        """Whether reading more headers could not find any more of the wanted slices.

        A slice is settled by its UID; without that, only by seeing every header.
        """
        seen = {header[0] for header in self._headers.values() if header}
        return all(uid in seen for uid, _ in wanted) or 0 < len(self._listing) == len(self._headers)

    def _locate(self, wanted: Collection[tuple[str, float]]) -> list[Slice]:
        known, found = self.slices(), []
        for slice_uid, z in wanted:
            with suppress(InputError):  # listed with its reason when features are measured
                found.append(find_slice(known, slice_uid, z)[0])
        return sorted(set(found))

    def _list_again(self) -> None:
        """Forget the headers of the files that have changed or gone."""
        before, self._listing = self._listing, {stored.name: stored for stored in self._list()}
        if not self._listing:
            raise InputError(
                f"{self._bucket_url} has no files for series {self.series.uid}. Check `idc_url`, "
                "or upgrade the package idc-index-data."
            )
        same = (name for name in self._headers if self._listing.get(name) == before[name])
        self._headers = {name: self._headers[name] for name in same}

    def _list(self) -> Iterator[Stored]:
        query = {"list-type": "2", "prefix": f"{self.series.prefix}/"}
        while True:
            stored, token = fetch(f"{self._bucket_url}?{urlencode(query)}", _listing_page)
            yield from stored
            if not token:
                return
            query["continuation-token"] = token

    def _probe(self, stored: Stored) -> tuple[str, float] | None:
        def read(content: bytes) -> tuple[str, float] | None:
            if len(content) not in (*PROBE_BYTES, stored.size):
                raise ValueError("what arrived is not the start of that file")
            header = dicom_header.identify(io.BytesIO(content).read, stored.name)
            return (header.slice_uid, header.z) if isinstance(header, Slice) else None

        probes = (fetch(self._url(stored.name), read, first_bytes=size) for size in PROBE_BYTES)
        return next(filter(None, probes), None)

    def _download(self, entry: Slice) -> None:
        stored = self._listing[Path(entry.path).name]

        def verified(content: bytes) -> bytes:
            header = dicom_header.identify(io.BytesIO(content).read, entry.path)
            if not isinstance(header, Slice) or header[2:4] != (entry.series_uid, entry.slice_uid):
                raise ValueError(f"what arrived is not slice {entry.slice_uid}")
            if not stored.is_in(content):
                raise ValueError("what arrived differs from the bucket's size or checksum")
            return content

        write_bytes(fetch(self._url(stored.name), verified), Path(entry.path))
        self._sound.add(Path(entry.path))

    def _url(self, name: str) -> str:
        return f"{self._bucket_url}/{self.series.prefix}/{quote(name)}"


def _listing_page(content: bytes) -> tuple[list[Stored], str]:
    """Read an answer to S3's ListObjectsV2: its files, and the token for the next page."""
    try:
        page = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise ValueError("what arrived is not a listing") from error
    if etree.QName(page).localname != "ListBucketResult":
        raise ValueError("what arrived is not a listing")
    files = [
        Stored(
            item.findtext("{*}Key", "").partition("/")[2],
            int(item.findtext("{*}Size", "")),
            item.findtext("{*}ETag", "").strip('"'),
        )
        for item in page.iterfind("{*}Contents")
    ]
    # Names become paths in the cache, so only plain ones are taken.
    files = [stored for stored in files if re.fullmatch(r"[\w-]+\.dcm", stored.name, re.ASCII)]
    return files, page.findtext("{*}NextContinuationToken", "")
