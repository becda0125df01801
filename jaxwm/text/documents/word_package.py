"""The zip around a DOCX: its members, and the links between them."""

import copy
import io
import posixpath
import zipfile
import zlib
from collections.abc import Mapping

from jaxwm.errors import JaxwmError
from jaxwm.text.documents.limits import MAX_MARKUP, MAX_UNPACKED_BYTES, MAX_ZIP_MEMBERS, check_limit
from jaxwm.text.documents.source import Source, decode
from jaxwm.text.documents.xmltree import Node, parse_xml

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Package:
    def __init__(self, data: bytes) -> None:
        if data.startswith(_COMPOUND_FILE):
            raise JaxwmError(
                "The file has a password or is in the old .doc format. Save it from Word as a "
                ".docx without a password."
            )
        check_limit(data.count(b"PK\x01\x02"), MAX_ZIP_MEMBERS, "zip members")
        self._data, self._tags = data, 0
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                self._infos, self._comment = archive.infolist(), archive.comment
                self._members = _unpack(archive)
        except _ZIP_ERRORS as error:
            raise JaxwmError(f"The file is damaged or is not a DOCX: {error}.") from error

    def related(self, part: str, kind: str) -> str | None:
        """The member that `part` links to as `kind`. The package itself is the part ""."""
        folder, name = posixpath.split(part)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        for link in self.parse(links)[1].children if links in self._members else ():
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target") or ""))
            if (link.get("Type") or "").endswith(f"/{kind}") and target[1:] in self._members:
                return target[1:]
        return None

    def parse(self, name: str) -> tuple[Source, Node]:
        self._tags += sum(map(self._members[name].count, (b"<", b"&")))
        check_limit(self._tags, MAX_MARKUP, "tags and entities")
        source = decode(self._members[name])
        return source, parse_xml(source.text)

    def replaced(self, changed: Mapping[str, bytes]) -> bytes:
        """The zip with new content for some members, and all else as it was."""
        if not changed:
            return self._data
        members, output = {**self._members, **changed}, io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            archive.comment = self._comment
            for info in self._infos:
                archive.writestr(copy.copy(info), members[info.filename])
        return output.getvalue()


def _unpack(archive: zipfile.ZipFile) -> dict[str, bytes]:
    infos, members = archive.infolist(), {}
    check_limit(sum(info.file_size for info in infos), MAX_UNPACKED_BYTES, "bytes once unpacked")
    for info in infos:
        if info.flag_bits & 1:
            raise JaxwmError("The file is encrypted. Save it without a password.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile(f"{info.filename!r} is compressed in a way Word cannot read")
        if info.filename in members:
            raise zipfile.BadZipFile(f"{info.filename!r} occurs twice")
        with archive.open(info) as member:
            # With a count, no more is inflated than the header admits to.
            members[info.filename] = member.read(info.file_size + 1)
    return members
