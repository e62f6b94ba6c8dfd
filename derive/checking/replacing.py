"""Writes files so that a failed, a killed or a concurrent run never leaves half of one."""

import os
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path


def replace_files(contents: Mapping[Path, bytes], *, private: bool = False) -> None:
    """No file is touched until all are written in full. A link stays, and its target is replaced.

    `private` files are the cache's: for their owner alone, and not worth waiting for the disk.
    """
    drafts: dict[Path, Path] = {}
    opener = partial(os.open, mode=0o600 if private else 0o666)
    try:
        for path, content in contents.items():
            real = Path(os.path.realpath(path))
            # The end of the name is kept, so that the cache prunes what a killed run leaves.
            draft = real.with_name(f".{os.urandom(6).hex()}-{real.name[-40:]}")
            with open(draft, "xb", opener=opener) as file:
                drafts[draft] = real
                if real.exists():
                    shutil.copymode(real, draft)
                file.write(content)
                if not private:
                    file.flush()
                    os.fsync(file.fileno())  # some file systems only now find that they are full
        for draft, real in drafts.items():
            draft.replace(real)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
