"""Check the options of an audit before anything runs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from leakcheck.audit.evaluations.cohort import Declared
from leakcheck.errors import InputError


def checked_redirects(path_map: Mapping[str, str | os.PathLike[str]]) -> list[tuple[str, str]]:
    for new in path_map.values():
        if not os.path.exists(new):
            raise InputError(f"--map: {os.fspath(new)} does not exist.")
    return [(old, os.path.abspath(new)) for old, new in path_map.items()]


def declared_roles(
    group: str | None, time: str | None, known_after: Sequence[str], pack: str | os.PathLike[str] | None
) -> Declared:
    if pack is None:
        return Declared(group, time, tuple(known_after))
    from leakcheck.cohort.packs import load_pack

    roles = load_pack(os.fspath(pack)).roles
    optional = frozenset(name for given, name in ((group, roles.patient), (time, roles.time)) if name and not given)
    return Declared(group or roles.patient, time or roles.time, (*known_after, *roles.known_after), optional)
